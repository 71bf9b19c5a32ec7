#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Tells whether its values may have a fraction.
inline bool is_real(const RecordField& field) {
  return field.type >= StoredType::float16 || field.divisor != 1;
}

/// Walks the values of a text log's line. `payload` begins at the separator after the type's name.
class Cells {
 public:
  explicit Cells(std::string_view payload);

  /// Returns the trimmed value of `type.fields[index]`, if the line has one. Ask for fields in
  /// order.
  std::optional<std::string_view> next(const RecordType& type, std::size_t index);

  /// Tells whether anything is left but separators.
  bool has_more() const;

 private:
  std::string_view payload_;
  std::string_view rest_;  // It begins at a separator.
};

/// Returns a view into `payload`, which is empty if the value is missing.
std::string_view find_cell(const RecordType& type, std::string_view payload,
                           const RecordField& field);

/// Finds all cells, in the order of `type.fields`. That is far faster than a search for each.
void split_cells(const RecordType& type, std::string_view payload,
                 std::vector<std::string_view>& cells);

/// Returns the cell as its field's type, or as text if it does not fit that.
Value parse_cell(const RecordField& field, std::string_view cell, std::size_t index);

/// A quick way through the usual line, which holds only finite numbers between commas. It gives the
/// bits of a `double` for each real field, and of an `int64_t` for the others. It returns false for
/// any other line, which `split_cells` and `parse_cell` then read.
bool parse_plain_numbers(const RecordType& type, std::string_view payload,
                         std::span<std::uint64_t> numbers);

/// The same for the first value alone, if that is nothing but digits between commas.
std::optional<std::uint64_t> parse_plain_first_number(std::string_view payload);

}  // namespace mavloom::log
