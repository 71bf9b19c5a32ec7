#pragma once

#include <cstdint>

#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/messages/enums/mav_cmd.hpp"

// What each firmware and airframe does with the commands of a mission.
namespace mavloom::autopilot {

/// How a mission's command moves the vehicle.
enum class Movement : std::uint8_t {
  none,
  takeoff,
  waypoint,
  loiter,  ///< Or anything else that is done in the air at a place, and ends.
  endless_loiter,
  landing,
  return_home,
};

Movement movement_of(msg::MavCmd command);

/// As `airframe_of`, but it gives `vtol` for a type that claims to be one.
VehicleKind kind_in_missions(Firmware firmware, msg::MavType type);

/// Whether this vehicle is known to skip or refuse the command in a mission. It is false where
/// that cannot be told, as for most actions, and for a firmware or kind that is unknown.
bool ignores_in_mission(Firmware firmware, VehicleKind kind, msg::MavCmd command);

/// Whether it can begin a mission on the ground only with a takeoff. PX4 climbs by itself.
bool needs_takeoff_item(Firmware firmware);

/// Whether it refuses a mission that moves before its takeoff.
bool needs_takeoff_first(Firmware firmware);

/// Whether it flies to the position of a takeoff. ArduPilot climbs from where it is.
bool flies_to_takeoff_position(Firmware firmware);

/// Whether it reads a position of 0°N 0°E as "where you are". PX4 flies there.
bool reads_zero_position_as_here(Firmware firmware);

/// Whether it reads a waypoint's height of 0 as "as high as you are".
bool reads_zero_height_as_present(Firmware firmware);

}  // namespace mavloom::autopilot
