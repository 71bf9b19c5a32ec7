#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mavloom::sim {

enum class Fault : std::uint8_t { none, motor, vibration, compass, gps, battery, rc, radio };

/// In the order of `Fault`.
inline constexpr std::array<std::string_view, 8> scenario_names = {
    "nominal",  "motor-failure", "vibration", "compass",
    "gps-loss", "battery",       "rc-loss",   "weak-radio"};

struct Scenario {
  Fault fault = Fault::none;
  double seconds_after_arming = 30;
  /// From 0, harmless, to 1.
  double severity = 1;
  /// From 1. If empty, the seed chooses.
  std::optional<int> motor;
  std::uint64_t seed = 1;
  /// If false, it has no RC receiver from the start.
  bool has_rc = true;
};

}  // namespace mavloom::sim
