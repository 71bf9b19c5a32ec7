#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/service/command/command.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/mission/formats/item_rows.hpp"

namespace mavloom::service {
namespace {

using msg::MavCmd;

constexpr std::size_t waypoint_columns = 12;
constexpr std::size_t command_column = 3;

bool is_fence_item(const autopilot::MissionItem& item) {
  return item.command >= MavCmd::nav_fence_return_point &&
         item.command <= MavCmd::nav_fence_home_circle_inclusion;
}
bool is_rally_item(const autopilot::MissionItem& item) {
  return item.command == MavCmd::nav_rally_point;
}

Result<autopilot::MissionItem> waypoint_item(const std::vector<double>& n) {
  if (!is_whole_up_to(n[0], 1e9))
    return fail(ErrorCode::invalid_data, fmt::format("{} is not an item's number", n[0]));
  if (!is_whole_up_to(n[2], 255))
    return fail(ErrorCode::invalid_data, fmt::format("{} is not a frame", n[2]));
  if (!is_whole_up_to(n[3], 65535))
    return fail(ErrorCode::invalid_data, fmt::format("{} is not a command", n[3]));
  return autopilot::MissionItem{static_cast<MavCmd>(n[3]),
                                static_cast<msg::MavFrame>(n[2]),
                                {n[4], n[5], n[6], n[7], n[8], n[9], n[10]},
                                n[11] != 0};
}

// Mission Planner also takes a command by name, words after the last column, and rows that lack it.
Result<autopilot::MissionItem> read_waypoint_row(TextRow row, bool lacks_autocontinue) {
  std::vector<std::string>& cells = row.cells;
  if (lacks_autocontinue) cells.emplace_back("1");
  if (cells.size() > waypoint_columns && !parse_real(cells[waypoint_columns]))
    cells.resize(waypoint_columns);
  if (cells.size() == waypoint_columns && !parse_real(cells[command_column])) {
    if (const auto command = find_command(cells[command_column]))
      cells[command_column] = std::to_string(static_cast<unsigned>(*command));
  }
  return numbers_in(row, 0, waypoint_columns).and_then(waypoint_item);
}

// Version 100 has other columns, and the actions of MAVLink 0.9 in the place of commands.
Result<autopilot::MissionItem> read_version_100_row(const TextRow& row) {
  static constexpr std::pair<double, MavCmd> actions[] = {
      {2, MavCmd::nav_takeoff},      {3, MavCmd::nav_return_to_launch}, {4, MavCmd::nav_land},
      {24, MavCmd::nav_takeoff},     {25, MavCmd::nav_waypoint},        {26, MavCmd::nav_land},
      {27, MavCmd::nav_loiter_unlim}};
  const auto numbers = numbers_in(row, 0, 13);
  if (!numbers) return fail(numbers.error());
  const std::vector<double>& n = *numbers;
  for (const auto& [action, command] : actions) {
    if (action != n[2]) continue;
    return waypoint_item({n[0], n[7], n[1], static_cast<double>(command), n[5], n[6], n[3], n[4],
                          n[9], n[8], n[10], n[12]});
  }
  return fail(ErrorCode::invalid_data, fmt::format("{} is not an action of version 100", n[2]));
}

double item_number_of(const TextRow& row) { return parse_real(row.cells[0]).value_or(0); }

// Stations count the lines, and ignore the numbers in them. Where the two differ at the target of
// a jump, nobody knows which the author meant.
Result<> check_jump_targets(const autopilot::MissionItems& items, TextRows rows,
                            std::string_view name, std::size_t first) {
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].command != MavCmd::do_jump) continue;
    const double target = items[i].params[0];
    if (target == 0) continue;
    if (!is_whole_up_to(target, static_cast<double>(items.size() + first - 1))) {
      const bool is_numbered = std::ranges::count(rows, target, item_number_of) > 0;
      return fail_at(name, rows[i].line,
                     is_numbered ? fmt::format("DO_JUMP leads to item {}, but numbers are skipped "
                                               "before that one; number the items in order",
                                               target)
                                 : "DO_JUMP leads to no item");
    }
    const TextRow& counted = rows[static_cast<std::size_t>(target) - first];
    if (item_number_of(counted) == target) continue;
    return fail_at(name, rows[i].line,
                   fmt::format("DO_JUMP leads to item {}, but counting gives line {}, which is "
                               "numbered {}; number the items in order",
                               target, counted.line, item_number_of(counted)));
  }
  return {};
}

Result<Plan> read_waypoints(TextRows rows, std::string_view name, std::string_view version) {
  // One short row among whole ones was cut off, perhaps in the middle of its height.
  const bool lacks_autocontinue = std::ranges::all_of(
      rows, [](const TextRow& row) { return row.cells.size() == waypoint_columns - 1; });
  auto items = items_in(rows, name, [&](const TextRow& row) {
    return version == "100" ? read_version_100_row(row)
                            : read_waypoint_row(row, lacks_autocontinue);
  });
  if (!items) return fail(items.error());
  Plan plan;
  if (items->empty()) return plan;

  const std::size_t first = item_number_of(rows.front()) == 0 ? 0 : 1;
  if (const Result<> jumps = check_jump_targets(*items, rows, name, first); !jumps)
    return fail(jumps.error());
  for (std::size_t i = 0; i < rows.size() && plan.notes.empty(); ++i) {
    if (item_number_of(rows[i]) == static_cast<double>(first + i)) continue;
    plan.notes.push_back(
        fmt::format("{}: line {} is numbered {}, not {}; the items are taken in line order", name,
                    rows[i].line, item_number_of(rows[i]), first + i));
  }
  const MavCmd start = items->front().command;
  const bool has_home = version != "120" && (start == MavCmd::nav_waypoint || start == MavCmd{0});
  if (first == 1) {
    plan.mission = std::move(*items);
  } else {
    take_from_vehicle(plan, MissionType::mission, std::move(*items),
                      has_home ? HomeItem::first : HomeItem::absent);
  }
  if (std::ranges::all_of(plan.mission, is_fence_item))
    plan.fence = std::exchange(plan.mission, {});
  if (std::ranges::all_of(plan.mission, is_rally_item))
    plan.rally = std::exchange(plan.mission, {});
  return plan;
}

// This reads the version from "QGC WPL 110", whatever separates the words.
std::optional<std::string> waypoints_version(const TextRow& row) {
  std::string letters;
  for (const std::string& cell : row.cells) letters += base::to_upper(cell);
  return letters.starts_with("QGCWPL") ? std::optional(letters.substr(6)) : std::nullopt;
}

}  // namespace

std::optional<Result<Plan>> parse_waypoints(TextRows rows, std::string_view name) {
  for (std::size_t start = 0; start < rows.size() && start <= max_title_rows; ++start) {
    const auto version = waypoints_version(rows[start]);
    if (!version) continue;
    if (version->starts_with("PB")) {
      return fail(
          ErrorCode::unsupported,
          fmt::format("{} is a mission as protobuf text (QGC WPL PB), which is not read", name));
    }
    if (version != "100" && version != "110" && version != "120")
      return fail_at(name, rows[start].line, "only versions 100, 110 and 120 of QGC WPL are read");
    const bool has_column_names = rows.size() > start + 1 && count_numbers(rows[start + 1]) == 0;
    return read_waypoints(rows.subspan(start + (has_column_names ? 2 : 1)), name, *version);
  }
  return std::nullopt;
}

std::string to_waypoints_text(const Plan& plan, MissionType type) {
  // Mission Planner takes the first row for home only if it is a waypoint.
  autopilot::MissionItems items = plan.list(type);
  if (type == MissionType::mission) items = items_for_vehicle(plan, type, HomeItem::first);
  if (type != MissionType::mission && plan.home)
    items.insert(items.begin(),
                 items_for_vehicle(plan, MissionType::mission, HomeItem::first).front());
  std::string text = "QGC WPL 110\n";
  for (std::size_t seq = 0; seq < items.size(); ++seq) {
    const autopilot::MissionItem& item = items[seq];
    text += fmt::format("{}\t{:d}\t{}\t{}", seq, seq == 0,
                        static_cast<unsigned>(autopilot::plain_frame(item.frame)),
                        static_cast<unsigned>(item.command));
    for (const double param : item.params) text += '\t' + real_text(param);
    text += item.autocontinue ? "\t1\n" : "\t0\n";
  }
  return text;
}

}  // namespace mavloom::service
