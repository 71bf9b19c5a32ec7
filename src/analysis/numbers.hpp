#pragma once

#include "log/bytes.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::analysis {

/// As `column[row]`, which costs several calls.
inline double number_at(const log::Column& column, std::size_t row) {
  const auto divided = [&]<class Stored>(Stored) {
    return log::load<Stored>(column.data + row * sizeof(Stored)) / column.element.field->divisor;
  };
  switch (column.type) {
    case log::FieldType::uint8:
      return column.data[row];
    case log::FieldType::uint16:
      return divided(std::uint16_t{});
    case log::FieldType::int16:
      return divided(std::int16_t{});
    case log::FieldType::uint32:
      return divided(std::uint32_t{});
    case log::FieldType::int32:
      return divided(std::int32_t{});
    case log::FieldType::float32:
      return log::load<float>(column.data + row * sizeof(float));
    case log::FieldType::float64:
      return log::load<double>(column.data + row * sizeof(double));
    default:
      return column[row];
  }
}

}  // namespace mavloom::analysis
