#include <fmt/core.h>

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "service/mission/formats/formats.hpp"
#include "service/mission/formats/item_rows.hpp"
#include "service/other_format.hpp"

namespace mavloom::service {
namespace {

using msg::MavCmd;

// A polygon ends at its first point. An old fence has a return point before that, and so ends at
// its second. Only where the points show neither, or both, does the file's name decide.
Result<bool> has_return_point(const autopilot::MissionItems& points, std::string_view name,
                              std::size_t last_line) {
  const bool ends_at_first = points.size() > 1 && points[0] == points.back();
  const bool ends_at_second = points.size() > 2 && points[1] == points.back();
  if (ends_at_first != ends_at_second) return ends_at_second;
  const std::string lower = base::to_lower(name);
  if (lower.ends_with(".poly")) return false;
  if (lower.ends_with(".fen") || ends_at_second) return true;
  return fail_at(name, last_line,
                 "the last point repeats neither the first nor the second, so the first may be a "
                 "corner or a return point; end the name in .poly for a corner, or in .fen");
}

// Mission Planner ignores a height. In a file of any other name, three columns may be a route.
bool may_have_heights(std::string_view name) {
  const std::string lower = base::to_lower(name);
  return lower.ends_with(".poly") || lower.ends_with(".fen");
}

Result<Plan> read_corners(TextRows rows, std::string_view name, bool is_exclusion,
                          bool& is_polygon) {
  const std::size_t columns = may_have_heights(name) && rows.front().cells.size() == 3 ? 3 : 2;
  const auto points = items_in(rows, name, [&](const TextRow& row) {
    return numbers_in(row, 0, columns).map([](const std::vector<double>& n) {
      return autopilot::MissionItem{
          MavCmd::nav_fence_return_point, msg::MavFrame::global, {0, 0, 0, 0, n[0], n[1], 0}};
    });
  });
  if (!points) return fail(points.error());
  const Result<bool> has_return = has_return_point(*points, name, rows.back().line);
  if (!has_return) return fail(has_return.error());
  is_polygon = !*has_return;

  Plan plan;
  if (*has_return) plan.fence.push_back(points->front());
  std::vector<autopilot::Coordinates> corners;
  for (const autopilot::MissionItem& point : std::span(*points).subspan(plan.fence.size()))
    corners.push_back({point.params[4], point.params[5]});
  if (const Result<> added = append_polygon(corners, !is_exclusion, plan.fence); !added)
    return fail_at(name, rows.back().line, added.error().message);
  if (is_polygon != base::to_lower(name).ends_with(".poly")) {
    plan.notes.push_back(fmt::format(
        "{}: {}", name,
        is_polygon ? "it ends at its first point, so that is a corner and not a return point"
                   : "it ends at its second point, so the first is a return point"));
  }
  return plan;
}

bool is_rally_row(const TextRow& row) { return base::equal_ignoring_case(row.cells[0], "RALLY"); }

Result<Plan> read_old_rally(TextRows rows, std::string_view name) {
  bool has_extras = false;
  auto items = items_in(rows, name, [&](const TextRow& row) -> Result<autopilot::MissionItem> {
    if (!is_rally_row(row))
      return fail(ErrorCode::invalid_data, "expected RALLY, not " + in_quotes(row.cells[0]));
    return numbers_in(row, 1, 6).map([&](const std::vector<double>& n) {
      has_extras = has_extras || n[3] != 0 || n[4] != 0 || n[5] != 0;
      return autopilot::MissionItem{MavCmd::nav_rally_point,
                                    msg::MavFrame::global_relative_alt,
                                    {0, 0, 0, 0, n[0], n[1], n[2]}};
    });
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

// GIS programs put the longitude first, and in much of the world either order is a valid place.
bool names_longitude_first(const TextRow& title) {
  const auto is_longitude = [](const std::string& cell) {
    const std::string word = base::to_lower(cell);
    return word == "x" || word == "lon" || word == "lng" || word == "long" ||
           word.starts_with("longitude");
  };
  return title.cells.size() > 1 && is_longitude(title.cells[0]);
}

tl::unexpected<Error> is_no_mission(std::string_view name) {
  return fail(
      ErrorCode::invalid_data,
      fmt::format("{} is not a mission: expected a .plan, QGC WPL, KML, or a polygon, fence "
                  "or rally file",
                  name));
}

}  // namespace

// A first row with a mistake in it must not be skipped as a title.
Result<Plan> parse_points(TextRows rows, std::string_view name, bool is_exclusion,
                          bool& is_polygon) {
  if (rows.empty()) return is_no_mission(name);
  if (rows.back().cells == std::vector<std::string>{"END"}) {
    return fail(other_format_error(name, {.name = "an OpenStreetMap polygon filter (Osmosis)"},
                                   plan_file_words));
  }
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
    if (names_longitude_first(rows.front()))
      return fail_at(name, rows.front().line, "the longitude comes first; put the latitude first");
    notes.push_back(fmt::format("{}: line {} is taken for a title", name, rows.front().line));
  }
  const TextRow& last = rows.back();
  if (count_numbers(rows.front()) == 12) {
    return fail_at(name, rows.front().line, "the line 'QGC WPL 110' is missing above this one");
  }
  const bool is_rally = is_rally_row(last) || is_rally_row(rows.front());
  if (!is_rally && !parse_real(last.cells[0]) && !parse_real(rows.front().cells[0]))
    return is_no_mission(name);
  const std::size_t max_columns = may_have_heights(name) ? 3 : 2;
  if (!is_rally && columns > max_columns && rows.front().cells.size() > max_columns) {
    return fail(ErrorCode::invalid_data,
                fmt::format("{} is not {}: it is a table of {} columns, without the line 'QGC WPL "
                            "110'",
                            name, plan_file_words, columns));
  }
  Result<Plan> plan =
      is_rally ? read_old_rally(rows, name) : read_corners(rows, name, is_exclusion, is_polygon);
  if (plan) plan->notes.insert(plan->notes.begin(), notes.begin(), notes.end());
  return plan;
}

}  // namespace mavloom::service
