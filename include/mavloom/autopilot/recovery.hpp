#pragma once

#include <cstdint>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/messages/heartbeat.hpp"

// A recovery is a command that brings a vehicle home or down. No guard may hold one back.
namespace mavloom::autopilot {

/// Whether the vehicle with this heartbeat returns or lands in this mode.
bool is_recovery_mode(const msg::Heartbeat& vehicle, std::uint32_t custom_mode);

/// Whether the command makes the vehicle with this heartbeat return, land, disarm or end its
/// flight.
bool is_recovery(const msg::Heartbeat& vehicle, const Command& command);

}  // namespace mavloom::autopilot
