#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace mavloom::log {

/// "emergency" for 0 to "debug" for 7, as in `Text::severity`. It returns nothing for anything
/// else.
inline std::optional<std::string_view> severity_name(std::optional<int> severity) {
  constexpr std::array names = {"emergency", "alert",  "critical", "error",
                                "warning",   "notice", "info",     "debug"};
  if (!severity || *severity < 0 || *severity > 7) return std::nullopt;
  return names[static_cast<std::size_t>(*severity)];
}

}  // namespace mavloom::log
