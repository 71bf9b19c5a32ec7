#pragma once

#include <cstdint>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/messages/heartbeat.hpp"

// The orders that bring a vehicle home or down, which no guard may hold back.
namespace mavloom::autopilot {

/// Whether it is a mode in which the vehicle with this heartbeat returns or lands.
bool is_recovery_mode(const msg::Heartbeat& vehicle, std::uint32_t custom_mode);

/// Whether it makes the vehicle with this heartbeat return, land, disarm or end its flight.
bool is_recovery(const msg::Heartbeat& vehicle, const Command& command);

}  // namespace mavloom::autopilot
