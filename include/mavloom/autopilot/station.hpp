#pragma once

#include <cstdint>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/heartbeat.hpp"

// Whom an autopilot takes for its ground station. Once it has heard one, that one's silence sets
// off its failsafe, and for as long as it hears one, the failsafe is held off.
namespace mavloom::autopilot {

/// The pilot's station, and the default of ArduPilot's MAV_GCS_SYSID (formerly SYSID_MYGCS).
inline constexpr std::uint32_t station_system = 255;

/// For programs on the ground that are not the pilot's station.
inline constexpr std::uint32_t ground_tool_system = 254;

/// ArduPilot goes by the sender's system alone, and PX4 by the heartbeat's type alone. Any other
/// autopilot may go by either.
bool counts_as_station(Family family, std::uint32_t sender_system, const msg::Heartbeat& heartbeat);

/// The heartbeat of a program on the ground. Unless it `is_station`, no autopilot counts it, as
/// long as it does not come from `station_system`.
msg::Heartbeat ground_heartbeat(bool is_station);

}  // namespace mavloom::autopilot
