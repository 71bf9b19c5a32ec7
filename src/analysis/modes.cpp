#include <algorithm>

#include "analysis/firmware.hpp"
#include "analysis/history.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

bool is_small_count(double value) { return value >= 0 && value <= 65535; }

template <class Name>
void add_changes(const Stretch& stretch, std::string_view message, std::string_view field,
                 Session& session, Name name) {
  double last = unknown_value;
  for (const Row& row : stretch.rows(message)) {
    const double number = row[field];
    if (number == last) continue;
    last = number;
    ModeChange change{name(number), stretch.quote(row, field)};
    if (!is_known(number)) {  // A text log spells the name out.
      if (!stretch.content().is_text()) continue;
      const auto record = stretch.content().reader.record_at(change.evidence.offset);
      const auto spelled = record ? record->value(field) : std::nullopt;
      if (!spelled) continue;
      change.evidence.text = spelled->text();
      change.name = base::to_upper(spelled->text());
    }
    if (session.modes.empty() || session.modes.back().name != change.name) {
      session.modes.push_back(std::move(change));
    }
  }
}

struct ItemFields {
  std::string_view message;
  std::string_view sequence;
  std::string_view command;
  std::string_view latitude;
  std::string_view longitude;
  std::string_view altitude;
  double scale = 1;
};

constexpr ItemFields item_messages[] = {
    {"MISSION_ITEM", "seq", "command", "x", "y", "z"},
    {"MISSION_ITEM_INT", "seq", "command", "x", "y", "z", 1e-7},
    {"CMD", "CNum", "CId", "Lat", "Lng", "Alt"},
    {"navigator_mission_item", "sequence_current", "nav_cmd", "latitude", "longitude", "altitude"}};

// A mission is logged as the vehicle sends it, or as a ground station sends it to the vehicle.
void add_items(const Stretch& stretch, const ItemFields& fields, std::vector<MissionItem>& items) {
  for (auto [each, end] = stretch.content().tables.equal_range(fields.message); each != end;
       ++each) {
    const bool is_own = each->second.source == stretch.source();
    for (const Row& row : stretch.rows(each->second)) {
      if (!is_own && row["target_system"] != stretch.source()->system) continue;
      // Fences and rally points come as items too, and a `current` of 2 or 3 marks a guided target.
      if (row["mission_type"] > 0 || row["current"] > 1) continue;
      if (!is_small_count(row[fields.sequence]) || !is_small_count(row[fields.command])) continue;
      items.push_back({static_cast<int>(row[fields.sequence]),
                       static_cast<int>(row[fields.command]), row[fields.latitude] * fields.scale,
                       row[fields.longitude] * fields.scale, row[fields.altitude],
                       stretch.quote(row, fields.sequence)});
    }
  }
}

void read_reached(const Stretch& stretch, Session& session) {
  std::vector<WaypointReached>& reached = session.reached;
  for (const auto& [message, field] :
       {std::pair("MISSION_ITEM_REACHED", "seq"), {"mission_result", "seq_reached"}}) {
    for (const Row& row : stretch.rows(message)) {
      if (is_small_count(row[field]))
        reached.push_back({static_cast<int>(row[field]), stretch.quote(row, field)});
    }
  }
  for (const Notice& notice : session.notices) {
    const std::string text = base::to_lower(notice.text);
    if (!text.starts_with("reached command #") && !text.starts_with("reached waypoint #")) continue;
    const std::string_view rest = std::string_view(text).substr(text.find('#') + 1);
    if (const auto number = base::integer_between(rest.substr(0, rest.find(' ')), 0, 65535)) {
      reached.push_back({static_cast<int>(*number), notice.evidence});
    }
  }
  std::ranges::stable_sort(reached, {},
                           [](const WaypointReached& each) { return each.evidence.time; });
  const auto repeats = std::ranges::unique(reached, {}, &WaypointReached::sequence);
  reached.erase(repeats.begin(), repeats.end());
}

}  // namespace

void read_modes(const Stretch& stretch, History& history) {
  Session& session = history.session;
  const autopilot::Firmware firmware = logged_firmware(stretch, history);
  const auto by_number = [&](double number) -> std::string {
    if (!(number >= 0 && number < 0x1p32)) return "unknown";
    return autopilot::mode_name(firmware, static_cast<std::uint32_t>(number));
  };
  add_changes(stretch, "HEARTBEAT", "custom_mode", session, by_number);
  add_changes(stretch, "MODE", "Mode", session, by_number);
  add_changes(stretch, "vehicle_status", "nav_state", session, [](double number) -> std::string {
    if (!is_small_count(number)) return "unknown";
    return autopilot::px4_navigation_state_name(static_cast<int>(number));
  });
  for (std::size_t i = 0; i < session.modes.size(); ++i) {
    const std::string& name = session.modes[i].name;
    if (name != "ACRO" && name != "FLIP" && name != "TURTLE") continue;
    // A heartbeat shows a mode up to a second late, and levelling out takes as long.
    const double end =
        i + 1 < session.modes.size() ? session.modes[i + 1].evidence.time + 1 : forever;
    append_merged(history.aerobatics, {session.modes[i].evidence.time - 1, end});
  }
}

void read_mission(const Stretch& stretch, History& history) {
  std::vector<MissionItem> items;
  for (const ItemFields& fields : item_messages) add_items(stretch, fields, items);
  std::ranges::sort(items, {}, [](const MissionItem& item) { return item.evidence.offset; });
  std::map<int, MissionItem> latest;
  int previous = -1;
  for (MissionItem& item : items) {
    // A whole mission begins with its first two items, one after the other.
    if (item.sequence == 1 && previous == 0) latest.erase(latest.upper_bound(0), latest.end());
    previous = item.sequence;
    latest[previous] = std::move(item);
  }
  for (auto& [sequence, item] : latest) history.session.mission.push_back(std::move(item));
  read_reached(stretch, history.session);
}

}  // namespace mavloom::analysis
