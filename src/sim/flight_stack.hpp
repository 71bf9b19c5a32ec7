#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mavloom/autopilot/mission_traits.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/sim/scenario.hpp"

namespace mavloom::sim {

inline constexpr std::string_view ardupilot_banner = "ArduCopter V4.5.0 (mavloom's simulator)";

/// The firmware's version, as AUTOPILOT_VERSION gives it.
constexpr std::uint32_t version_of(FlightStack flight_stack) {
  return flight_stack == FlightStack::px4 ? 0x011200FF : 0x040500FF;
}

constexpr autopilot::Family family_of(FlightStack flight_stack) {
  return flight_stack == FlightStack::px4 ? autopilot::Family::px4 : autopilot::Family::ardupilot;
}

constexpr autopilot::Firmware firmware_of(FlightStack flight_stack) {
  return flight_stack == FlightStack::px4 ? autopilot::Firmware::px4 : autopilot::Firmware::copter;
}

inline std::size_t first_mission_item(FlightStack flight_stack) {
  return autopilot::mission_traits(family_of(flight_stack)).has_home_item ? 1 : 0;
}

}  // namespace mavloom::sim
