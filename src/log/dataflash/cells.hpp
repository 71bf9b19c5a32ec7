#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Whether its values may have a fraction.
inline bool is_real(const Field& field) {
  return field.type >= FieldType::float16 || field.divisor != 1;
}

/// Walks the values of a text log's line. `payload` begins at the separator after the type's name.
class Cells {
 public:
  explicit Cells(std::string_view payload);

  /// The value of `type.fields[index]`, trimmed, if the line has another. Fields come in order.
  std::optional<std::string_view> next(const RecordType& type, std::size_t index);

  /// Whether anything is left but separators.
  bool has_more() const;

 private:
  std::string_view payload_;
  std::string_view rest_;  // From a separator on.
};

/// A view into `payload`, empty if the value is missing.
std::string_view find_cell(const RecordType& type, std::string_view payload, const Field& field);

/// All of them at once, in the order of `type.fields`: a search for each would take far longer.
void split_cells(const RecordType& type, std::string_view payload,
                 std::vector<std::string_view>& cells);

/// The cell as its field's type, or as text if it does not fit that.
Value parse_cell(const Field& field, std::string_view cell, std::size_t index);

}  // namespace mavloom::log
