#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/input/read_session.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace {

bool is_small_count(double value) { return value >= 0 && value <= UINT16_MAX; }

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
void add_items(const SessionRecords& records, const ItemFields& fields,
               std::vector<LoggedMissionItem>& items) {
  for (auto [each, end] = records.content().tables.equal_range(fields.message); each != end;
       ++each) {
    const bool is_own = each->second.source == records.source();
    for (const TimedRow& row : records.rows(each->second)) {
      if (!is_own && row["target_system"] != records.source()->system) continue;
      // Fences and rally points come as items too, and a `current` of 2 or 3 marks a guided target.
      if (row["mission_type"] > 0 || row["current"] > 1) continue;
      if (!is_small_count(row[fields.sequence]) || !is_small_count(row[fields.command])) continue;
      items.push_back({static_cast<int>(row[fields.sequence]),
                       static_cast<int>(row[fields.command]), row[fields.latitude] * fields.scale,
                       row[fields.longitude] * fields.scale, row[fields.altitude],
                       records.quote(row, fields.sequence)});
    }
  }
}

void read_reached(const SessionRecords& records, SessionReport& report) {
  std::vector<WaypointReached>& reached = report.reached;
  for (const auto& [message, field] :
       {std::pair("MISSION_ITEM_REACHED", "seq"), {"mission_result", "seq_reached"}}) {
    for (const TimedRow& row : records.rows(message)) {
      if (is_small_count(row[field]))
        reached.push_back({static_cast<int>(row[field]), records.quote(row, field)});
    }
  }
  for (const LoggedNotice& notice : report.notices) {
    const std::string text = base::to_lower(notice.text);
    if (!text.starts_with("reached command #") && !text.starts_with("reached waypoint #")) continue;
    const std::string_view rest = std::string_view(text).substr(text.find('#') + 1);
    if (const auto number = base::integer_between(rest.substr(0, rest.find(' ')), 0, UINT16_MAX)) {
      reached.push_back({static_cast<int>(*number), notice.evidence});
    }
  }
  std::ranges::stable_sort(reached, {},
                           [](const WaypointReached& each) { return each.evidence.time; });
  const auto repeats = std::ranges::unique(reached, {}, &WaypointReached::sequence);
  reached.erase(repeats.begin(), repeats.end());
  reached.shrink_to_fit();
}

}  // namespace

void read_mission(const SessionRecords& records, SessionData& session) {
  std::vector<LoggedMissionItem> items;
  for (const ItemFields& fields : item_messages) add_items(records, fields, items);
  std::ranges::sort(items, {}, [](const LoggedMissionItem& item) { return item.evidence.offset; });
  std::map<int, LoggedMissionItem> latest;
  // An item that is logged again unchanged keeps its first record, which tells since when it holds.
  std::map<int, LoggedMissionItem> earliest;
  const auto content = [](const LoggedMissionItem& item) {
    return std::tie(item.command, item.latitude, item.longitude, item.altitude);
  };
  int previous = -1;
  for (LoggedMissionItem& item : items) {
    // A whole mission begins with its first two items, one after the other.
    if (item.sequence == 1 && previous == 0) latest.erase(latest.upper_bound(0), latest.end());
    previous = item.sequence;
    LoggedMissionItem& known = earliest.try_emplace(previous, item).first->second;
    if (content(known) != content(item)) known = std::move(item);
    latest[previous] = known;
  }
  for (auto& [sequence, item] : latest) session.report.mission.push_back(std::move(item));
  read_reached(records, session.report);
}

}  // namespace mavloom::analysis
