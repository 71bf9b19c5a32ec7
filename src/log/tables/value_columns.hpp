#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mavloom/log/type_tables.hpp"

// Ways to make a `ValueColumn`.

namespace mavloom::log {

/// The unit of a field's values as they are read, with its multiplier.
std::string unit_of_values(const RecordField& field);

/// `values` must have the size of `type`.
template <class Number>
ValueColumn column_of(const std::string& name, StoredType type, std::vector<Number> values,
                      const std::string& unit = {}) {
  values.reserve(1);  // Even a column without rows has an address.
  const auto memory = std::make_shared<const std::vector<Number>>(std::move(values));
  return {.name = name, .unit = unit, .type = type, .data = memory->data(), .memory = memory};
}

/// Takes the values from these rows, of the column's `rows`.
void mark_missing(ValueColumn& column, std::size_t rows, const std::vector<std::size_t>& missing);

/// Takes the value from each row of `int64` that holds `no_time`.
void mark_missing_times(ValueColumn& column, std::size_t rows);

class TextColumnBuilder {
 public:
  /// `text` may be any bytes.
  void add(std::string_view text);
  ValueColumn finish(std::string name);

 private:
  std::string bytes_;
  std::vector<std::int64_t> offsets_{0};
};

}  // namespace mavloom::log
