#pragma once

#include <cstdint>
#include <string_view>

#include "mavloom/log/record.hpp"

// For records that are rare, and whose fields differ from one firmware to the next.

namespace mavloom::log {

inline std::int64_t integer_named(const Record& record, std::string_view name,
                                  std::int64_t absent = -1) {
  const auto value = record.value(name);
  return value ? value->integer() : absent;
}

inline std::string_view text_named(const Record& record, std::string_view name) {
  const auto value = record.value(name);
  return value ? value->text() : std::string_view();
}

}  // namespace mavloom::log
