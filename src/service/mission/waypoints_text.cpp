#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mavloom/base/text.hpp"
#include "service/mission/formats.hpp"
#include "service/mission/wire_item.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

using Rows = std::span<const TextRow>;
using msg::MavCmd;

bool is_fence_item(const autopilot::MissionItem& item) {
  return item.command >= MavCmd::nav_fence_return_point &&
         item.command <= MavCmd::nav_fence_home_circle_inclusion;
}
bool is_rally_item(const autopilot::MissionItem& item) {
  return item.command == MavCmd::nav_rally_point;
}

Result<std::vector<double>> numbers_in(const TextRow& row, std::size_t skipped, std::size_t count) {
  if (row.cells.size() != skipped + count) {
    return fail(ErrorCode::invalid_data,
                fmt::format("expected {} columns, not {}", skipped + count, row.cells.size()));
  }
  std::vector<double> numbers;
  for (std::size_t i = skipped; i < row.cells.size(); ++i) {
    const auto number = parse_real(row.cells[i]);
    if (!number)
      return fail(ErrorCode::invalid_data,
                  fmt::format("{} in column {} is not a number", in_quotes(row.cells[i]), i + 1));
    numbers.push_back(*number);
  }
  return numbers;
}

// Reads each row as `count` numbers, after `skipped` words, and makes an item of them.
template <class Make>
Result<autopilot::MissionItems> items_in(Rows rows, std::string_view name, std::size_t skipped,
                                         std::size_t count, Make make) {
  autopilot::MissionItems items;
  for (const TextRow& row : rows) {
    const Result<autopilot::MissionItem> item =
        numbers_in(row, skipped, count).and_then(make).map(with_unset_restored);
    const Result<> checked = item.and_then(check_item);
    if (!checked) return fail_at(name, row.line, checked.error().message);
    if (items.size() == max_mission_items)
      return fail_at(name, row.line, "there are over 65,535 items");
    items.push_back(*item);
  }
  return items;
}

bool is_whole_up_to(double number, double max) {
  return number >= 0 && number <= max && number == std::trunc(number);
}

Result<Plan> read_waypoints(Rows rows, std::string_view name, bool may_have_home) {
  // A row that was lost or moved would change the target of jumps, so the numbers must be
  // consecutive.
  std::optional<double> first;
  double expected = 0;
  auto items = items_in(
      rows, name, 0, 12, [&](const std::vector<double>& n) -> Result<autopilot::MissionItem> {
        if (!first) first = expected = n[0] == 1 ? 1 : 0;
        if (n[0] != expected++)
          return fail(ErrorCode::invalid_data,
                      fmt::format("expected item number {}, not {}", expected - 1, n[0]));
        if (!is_whole_up_to(n[2], 255))
          return fail(ErrorCode::invalid_data, fmt::format("{} is not a frame", n[2]));
        if (!is_whole_up_to(n[3], 65535))
          return fail(ErrorCode::invalid_data, fmt::format("{} is not a command", n[3]));
        return autopilot::MissionItem{static_cast<MavCmd>(n[3]),
                                      static_cast<msg::MavFrame>(n[2]),
                                      {n[4], n[5], n[6], n[7], n[8], n[9], n[10]},
                                      n[11] != 0};
      });
  if (!items) return fail(items.error());

  const bool has_home =
      may_have_home && first == 0 &&
      (items->front().command == MavCmd::nav_waypoint || items->front().command == MavCmd{0});
  Plan plan;
  if (first == 1) {
    plan.mission = std::move(*items);
  } else {
    take_from_vehicle(plan, MissionType::mission, std::move(*items),
                      has_home ? HomeItem::first : HomeItem::absent);
  }
  for (std::size_t i = 0; i < plan.mission.size(); ++i) {
    const autopilot::MissionItem& item = plan.mission[i];
    if (item.command != MavCmd::do_jump ||
        is_whole_up_to(item.params[0], static_cast<double>(plan.mission.size())))
      continue;
    return fail_at(name, rows[i + (has_home ? 1 : 0)].line, "DO_JUMP leads to no item");
  }
  if (std::ranges::all_of(plan.mission, is_fence_item))
    plan.fence = std::exchange(plan.mission, {});
  if (std::ranges::all_of(plan.mission, is_rally_item))
    plan.rally = std::exchange(plan.mission, {});
  return plan;
}

// An old fence file has a return point, then a polygon that ends where it began.
Result<Plan> read_old_fence(Rows rows, std::string_view name) {
  auto items = items_in(rows, name, 0, 2,
                        [](const std::vector<double>& n) -> Result<autopilot::MissionItem> {
                          return autopilot::MissionItem{MavCmd::nav_fence_polygon_vertex_inclusion,
                                                        msg::MavFrame::global,
                                                        {0, 0, 0, 0, n[0], n[1], 0}};
                        });
  if (!items) return fail(items.error());
  if (items->size() < 5 || (*items)[1] != items->back()) {
    return fail_at(name, rows.back().line,
                   "a fence is a return point, at least three corners, and the first corner again");
  }
  items->pop_back();
  for (autopilot::MissionItem& item : *items)
    item.params[0] = static_cast<double>(items->size() - 1);
  items->front().command = MavCmd::nav_fence_return_point;
  items->front().params[0] = 0;
  return Plan{.fence = std::move(*items)};
}

Result<Plan> read_old_rally(Rows rows, std::string_view name) {
  bool has_extras = false;
  auto items = items_in(rows, name, 1, 6,
                        [&](const std::vector<double>& n) -> Result<autopilot::MissionItem> {
                          has_extras = has_extras || n[3] != 0 || n[4] != 0 || n[5] != 0;
                          return autopilot::MissionItem{MavCmd::nav_rally_point,
                                                        msg::MavFrame::global_relative_alt,
                                                        {0, 0, 0, 0, n[0], n[1], n[2]}};
                        });
  if (!items) return fail(items.error());
  Plan plan{.rally = std::move(*items)};
  if (has_extras) {
    plan.notes.push_back(fmt::format(
        "{}: a rally item has no break altitude, landing direction or flags; they are left out",
        name));
  }
  return plan;
}

tl::unexpected<Error> is_no_mission(std::string_view name) {
  return fail(
      ErrorCode::invalid_data,
      fmt::format("{} is not a mission: expected a .plan, QGC WPL 110, or a fence or rally file",
                  name));
}

std::size_t count_numbers(const TextRow& row) {
  return static_cast<std::size_t>(std::ranges::count_if(
      row.cells, [](const std::string& cell) { return parse_real(cell).has_value(); }));
}

// The older files have no header. A first row with a mistake in it must not be skipped as a title.
Result<Plan> read_without_header(Rows rows, std::string_view name) {
  const std::size_t columns = rows.back().cells.size();
  const auto is_title = [&](const TextRow& row) {
    const std::size_t numbers = count_numbers(row);
    if (row.cells.size() == 2 && numbers == 1)
      return row.cells[1].find('.') == std::string::npos && !parse_real(row.cells[0]);
    return 2 * numbers < std::max(row.cells.size(), columns);
  };
  std::vector<std::string> notes;
  for (; rows.size() > 1 && notes.size() < max_title_rows && is_title(rows.front());
       rows = rows.subspan(1)) {
    notes.push_back(fmt::format("{}: line {} is taken for a title", name, rows.front().line));
  }
  const TextRow& last = rows.back();
  if (count_numbers(rows.front()) == 12) {
    return fail_at(name, rows.front().line, "the line 'QGC WPL 110' is missing above this one");
  }
  const bool is_rally = last.cells[0] == "RALLY" || rows.front().cells[0] == "RALLY";
  if (!is_rally && !parse_real(last.cells[0]) && !parse_real(rows.front().cells[0]))
    return is_no_mission(name);
  for (const TextRow& row : rows) {
    if (is_rally && row.cells[0] != "RALLY")
      return fail_at(name, row.line, "expected RALLY, not " + in_quotes(row.cells[0]));
  }
  Result<Plan> plan = is_rally ? read_old_rally(rows, name) : read_old_fence(rows, name);
  if (plan) plan->notes.insert(plan->notes.begin(), notes.begin(), notes.end());
  return plan;
}

// This reads the version from "QGC WPL 110", whatever separates the words.
std::optional<std::string> waypoints_version(const TextRow& row) {
  std::string letters;
  for (const std::string& cell : row.cells) letters += base::to_upper(cell);
  return letters.starts_with("QGCWPL") ? std::optional(letters.substr(6)) : std::nullopt;
}

}  // namespace

Result<Plan> parse_plan_rows(std::string_view bytes, std::string_view name) {
  const auto all = read_rows(bytes, name);
  if (!all) return fail(all.error());
  if (all->empty()) return is_no_mission(name);
  for (std::size_t start = 0; start < all->size() && start <= max_title_rows; ++start) {
    const Rows rows = Rows(*all).subspan(start);
    const auto version = waypoints_version(rows.front());
    if (!version) continue;
    if (version != "110" && version != "120") {
      return fail_at(name, rows.front().line, "only versions 110 and 120 of QGC WPL are read");
    }
    const bool has_column_names = rows.size() > 1 && count_numbers(rows[1]) == 0;
    return read_waypoints(rows.subspan(has_column_names ? 2 : 1), name, version == "110");
  }
  return read_without_header(*all, name);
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
