#pragma once

#include <optional>
#include <string>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"

// ArduPilot and PX4 both accept some commands that they then do not carry out.
namespace mavloom::autopilot {

/// Whether an autopilot may accept this command and then ignore it, in a way that `why_ignored` can
/// detect.
bool may_be_ignored(msg::MavCmd id);

/// The reason, if the vehicle's state shows that it is not carrying out a command that it accepted.
/// The text reads as the end of "It accepted the command, but …".
std::optional<std::string> why_ignored(msg::MavCmd id, const VehicleState& vehicle);

/// The reason, if a text or an event from the vehicle shows that.
std::optional<std::string> why_ignored(msg::MavCmd id, wire::Frame said);

/// The reason for a refusal, if the vehicle's state shows one. ArduPilot refuses a takeoff or a
/// reposition without giving any.
std::optional<std::string> why_refused(const Command& sent, const VehicleState& vehicle);

/// Whether the command is carried out only once the vehicle climbs.
bool is_takeoff(msg::MavCmd id);

}  // namespace mavloom::autopilot
