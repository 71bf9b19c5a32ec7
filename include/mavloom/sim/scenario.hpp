#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mavloom::sim {

/// Whose modes, conventions and log format the aircraft has. It flies the same with either.
enum class FlightStack : std::uint8_t { ardupilot, px4 };

enum class Fault : std::uint8_t { none, motor, vibration, compass, gps, battery, rc, radio };

/// The name of each `Fault`, in its order.
inline constexpr std::array<std::string_view, 8> scenario_names = {
    "nominal",  "motor-failure", "vibration", "compass",
    "gps-loss", "battery",       "rc-loss",   "weak-radio"};

constexpr std::string_view name_of(Fault fault) {
  return scenario_names[static_cast<std::size_t>(fault)];
}

/// What goes wrong in a flight. One scenario always gives the same flight in simulated time.
struct Scenario {
  Fault fault = Fault::none;
  double seconds_after_arming = 30;
  /// How bad the fault is, from 0 (harmless) to 1.
  double severity = 1;
  /// The motor that fails, from 1 to 4. If empty, the seed chooses.
  std::optional<int> motor;
  /// It decides the wind, the noise and what the link loses.
  std::uint64_t seed = 1;
  /// If false, it has no RC receiver from the start.
  bool has_rc = true;
};

/// How worn and how laden the airframe is, from its boot on. The autopilot is not told.
struct Condition {
  static constexpr double max_motor_strength = 1.5;
  static constexpr double max_payload_kg = 1.5;
  static constexpr double max_payload_offset_m = 0.2;
  static constexpr double max_battery_resistance_ohm = 0.2;
  static constexpr double max_vibration = 10;

  /// The thrust of motors 1 to 4, as a share of a new motor's at the same command.
  std::array<double, 4> motor_strength{1, 1, 1, 1};
  double payload_kg = 0;
  /// Where the payload hangs, from the centre. They are negative behind it and to its left.
  double payload_forward_m = 0;
  double payload_right_m = 0;
  double battery_resistance_ohm = 0.025;
  /// How many times harder it shakes than with new propellers.
  double vibration = 1;
};

}  // namespace mavloom::sim
