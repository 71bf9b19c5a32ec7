#include "report/query.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <utility>

#include "mavloom/base/text.hpp"

namespace mavloom::reports {
namespace {

constexpr std::size_t max_window_buckets = 4000;
constexpr std::size_t max_query_indices = 400;
constexpr double max_query_seconds = 1e12;

}  // namespace

void Query::reject(std::string reason) {
  if (!error_) error_ = Error{ErrorCode::invalid_argument, std::move(reason)};
}

std::string_view Query::text(std::string_view name) {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  reject(fmt::format("{} is missing", name));
  return {};
}

std::size_t Query::parse_integer(std::string_view name, std::string_view digits, std::size_t min,
                                 std::size_t max) {
  const auto number =
      base::integer_between(digits, static_cast<std::int64_t>(min), static_cast<std::int64_t>(max));
  if (!number) reject(number.error().within(name).message);
  return number ? static_cast<std::size_t>(*number) : min;
}

std::size_t Query::integer(std::string_view name, std::size_t min, std::size_t max) {
  return parse_integer(name, text(name), min, max);
}

double Query::number(std::string_view name, double min, double max) {
  const auto parsed = base::number_between(text(name), min, max);
  if (!parsed) reject(parsed.error().within(name).message);
  return parsed.value_or(min);
}

double Query::seconds(std::string_view name) {
  return number(name, -max_query_seconds, max_query_seconds);
}

std::size_t Query::index(std::string_view name, std::size_t size) {
  if (size > 0) return integer(name, 0, size - 1);
  reject(fmt::format("the log has no {}", name));
  return 0;
}

std::vector<std::size_t> Query::indices(std::string_view name, std::size_t size) {
  std::vector<std::size_t> all;
  if (size == 0) {
    reject(fmt::format("the log has no {}", name));
    return all;
  }
  for (const std::string_view each : base::split(text(name), ','))
    all.push_back(parse_integer(name, each, 0, size - 1));
  if (all.size() > max_query_indices)
    reject(fmt::format("{}: at most {} at once", name, max_query_indices));
  return all;
}

ChartWindow Query::window() {
  const analysis::Span span{seconds("from"), seconds("to")};
  if (span.length() <= 0) reject("from must be less than to");
  return {span, integer("buckets", 1, max_window_buckets)};
}

}  // namespace mavloom::reports
