#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mavloom/autopilot/mission_traits.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/sim/scenario.hpp"

namespace mavloom::sim {

inline constexpr std::string_view ardupilot_banner = "ArduCopter V4.5.0 (mavloom's simulator)";

/// As AUTOPILOT_VERSION gives it.
constexpr std::uint32_t version_of(Flavour flavour) {
  return flavour == Flavour::px4 ? 0x011200FF : 0x040500FF;
}

constexpr autopilot::Family family_of(Flavour flavour) {
  return flavour == Flavour::px4 ? autopilot::Family::px4 : autopilot::Family::ardupilot;
}

constexpr autopilot::Firmware firmware_of(Flavour flavour) {
  return flavour == Flavour::px4 ? autopilot::Firmware::px4 : autopilot::Firmware::copter;
}

inline std::size_t first_mission_item(Flavour flavour) {
  return autopilot::mission_traits(family_of(flavour)).has_home_item ? 1 : 0;
}

}  // namespace mavloom::sim
