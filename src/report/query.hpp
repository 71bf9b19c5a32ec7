#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/report/chart.hpp"
#include "mavloom/report/flight_data.hpp"

namespace mavloom::reports {

/// Reads and checks the values of one question. It keeps the first error and returns a placeholder
/// for each bad value, so a caller reads several values and asks `error` before it uses any.
class Query {
 public:
  /// `values` must outlive it.
  explicit Query(const QueryValues& values) : values_(values) {}

  const std::optional<Error>& error() const { return error_; }

  bool has(std::string_view name) const { return values_.contains(name); }
  std::string_view text(std::string_view name);
  std::size_t integer(std::string_view name, std::size_t min, std::size_t max);
  double number(std::string_view name, double min, double max);
  double seconds(std::string_view name);

  /// Reads an index into a list of `size` things.
  std::size_t index(std::string_view name, std::size_t size);
  /// Reads several such indices, with commas between them.
  std::vector<std::size_t> indices(std::string_view name, std::size_t size);

  /// Reads "from", "to" and "buckets".
  ChartWindow window();

  /// Makes this the error, unless there is one already.
  void reject(std::string reason);

 private:
  std::size_t parse_integer(std::string_view name, std::string_view digits, std::size_t min,
                            std::size_t max);

  const QueryValues& values_;
  std::optional<Error> error_;
};

}  // namespace mavloom::reports
