#pragma once

#include <functional>
#include <span>

#include "mavloom/service/mission/plan.hpp"
#include "service/text_rows.hpp"

// The formats that give one item in each row of text.

namespace mavloom::service {

using TextRows = std::span<const TextRow>;

/// Reads QGC WPL. The result is empty if the rows lack that heading.
std::optional<Result<Plan>> parse_waypoints(TextRows rows, std::string_view name);

/// Reads the files without a heading: a polygon, and the older fence and rally files.
Result<Plan> parse_points(TextRows rows, std::string_view name, bool is_exclusion,
                          bool& is_polygon);

/// The `count` numbers that follow `skipped` words, and end the row.
Result<std::vector<double>> numbers_in(const TextRow& row, std::size_t skipped, std::size_t count);

std::size_t count_numbers(const TextRow& row);

bool is_whole_up_to(double number, double max);

/// Makes an item of each row, and checks it. An error gives `name` and the line.
Result<autopilot::MissionItems> items_in(
    TextRows rows, std::string_view name,
    const std::function<Result<autopilot::MissionItem>(const TextRow&)>& make);

}  // namespace mavloom::service
