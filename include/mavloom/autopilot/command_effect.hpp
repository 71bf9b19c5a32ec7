#pragma once

#include <optional>
#include <string>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"

// Both autopilots accept some commands that they then do not carry out.
namespace mavloom::autopilot {

/// Whether an autopilot may accept this command and ignore it, in a way that shows.
bool may_be_ignored(msg::MavCmd id);

/// What, in the vehicle's state after it accepted the command, shows that it is not carrying it
/// out. It reads as the end of "It accepted the command, but …".
std::optional<std::string> why_ignored(msg::MavCmd id, const VehicleState& vehicle);

/// The same for a text or an event.
std::optional<std::string> why_ignored(msg::MavCmd id, wire::Frame said);

/// ArduPilot refuses a takeoff or a reposition without a word. This is the reason that the
/// vehicle's state shows, if it shows one.
std::optional<std::string> why_refused(const Command& sent, const VehicleState& vehicle);

/// Whether the command is carried out only once the vehicle climbs.
bool is_takeoff(msg::MavCmd id);

}  // namespace mavloom::autopilot
