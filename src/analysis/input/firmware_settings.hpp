#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {

/// It gives 306 for "ArduCopter V3.6.12" and 113 for "PX4 1.13.0".
inline std::optional<int> firmware_version(std::string_view firmware) {
  const std::vector<std::string_view> parts = base::split(firmware, '.');
  if (parts.size() < 2 || parts[0].empty()) return std::nullopt;
  const auto major = base::parse_integer(parts[0].substr(parts[0].size() - 1));
  const auto minor = base::parse_integer(
      parts[1].substr(0, std::min<std::size_t>(parts[1].find_first_not_of("0123456789"), 2)));
  if (!major || !minor) return std::nullopt;
  return static_cast<int>(*major * 100 + *minor);
}

inline std::optional<double> last_parameter(const SessionReport& session, std::string_view name) {
  const auto found = std::ranges::find(session.parameters, name, &SessionParameter::name);
  if (found == session.parameters.end()) return std::nullopt;
  return found->value;
}

/// A parameter as a bit mask. A value that is none gives 0.
inline unsigned parameter_bits(double value) {
  constexpr double limit = 1U << 31U;
  return value >= 0 && value < limit ? static_cast<unsigned>(value) : 0;
}

}  // namespace mavloom::analysis
