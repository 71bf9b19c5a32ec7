#include "mavloom/autopilot/recovery.hpp"

#include <string>

#include "mavloom/autopilot/modes.hpp"

namespace mavloom::autopilot {

bool is_recovery_mode(const msg::Heartbeat& vehicle, std::uint32_t custom_mode) {
  const auto recovers = [&](Firmware firmware) {
    const std::string name = mode_name(firmware, custom_mode);
    return name.ends_with("RTL") || name.ends_with("LAND") || name == "RETURN" || name == "SURFACE";
  };
  if (recovers(likely_firmware(vehicle))) return true;
  return is_firmware_in_doubt(vehicle) && (recovers(Firmware::copter) || recovers(Firmware::plane));
}

bool is_recovery(const msg::Heartbeat& vehicle, const Command& command) {
  using enum msg::MavCmd;
  switch (command.id) {
    case nav_return_to_launch:
    case nav_land:
    case nav_vtol_land:
    case do_land_start:
    case do_flighttermination:
    case do_parachute:
      return true;
    case component_arm_disarm:
      return command.params[0] == 0;
    case do_set_mode: {
      const auto mode = mode_in_command(family_of(vehicle.autopilot), command);
      return mode && is_recovery_mode(vehicle, *mode);
    }
    default:
      return false;
  }
}

}  // namespace mavloom::autopilot
