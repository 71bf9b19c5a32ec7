#pragma once

#include <cstdint>
#include <string_view>

#include "mavloom/log/record.hpp"

// These look a field up by name. They suit rare records whose fields differ between firmwares.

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
