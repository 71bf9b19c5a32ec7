#include "service/mission/formats/item_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "service/mission/formats/formats.hpp"
#include "service/mission/wire_item.hpp"

namespace mavloom::service {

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

std::size_t count_numbers(const TextRow& row) {
  return static_cast<std::size_t>(std::ranges::count_if(
      row.cells, [](const std::string& cell) { return parse_real(cell).has_value(); }));
}

bool is_whole_up_to(double number, double max) {
  return number >= 0 && number <= max && number == std::trunc(number);
}

Result<autopilot::MissionItems> items_in(
    TextRows rows, std::string_view name,
    const std::function<Result<autopilot::MissionItem>(const TextRow&)>& make) {
  autopilot::MissionItems items;
  for (const TextRow& row : rows) {
    const Result<autopilot::MissionItem> item = make(row).map(with_unset_restored);
    const Result<> checked = item.and_then(check_item);
    if (!checked) return fail_at(name, row.line, checked.error().message);
    if (items.size() == max_mission_items)
      return fail_at(name, row.line, "there are over 65,535 items");
    items.push_back(*item);
  }
  return items;
}

}  // namespace mavloom::service
