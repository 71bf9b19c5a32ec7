#pragma once

#include <cstdint>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/heartbeat.hpp"

// These say which sender an autopilot takes for its ground station. Once it has heard a station,
// that station's silence sets off its failsafe, and any station's heartbeat holds the failsafe off.
namespace mavloom::autopilot {

/// The pilot's station, and the default of ArduPilot's MAV_GCS_SYSID (formerly SYSID_MYGCS).
inline constexpr std::uint32_t station_system = 255;

/// For programs on the ground that are not the pilot's station.
inline constexpr std::uint32_t ground_tool_system = 254;

/// Whether the autopilot takes this heartbeat for its station's. ArduPilot looks only at the
/// sender's system id, and PX4 only at the heartbeat's type. Any other may look at either.
bool counts_as_station(Family family, std::uint32_t sender_system, const msg::Heartbeat& heartbeat);

/// The heartbeat of a program on the ground. Unless it `is_station`, no autopilot counts it, as
/// long as it does not come from `station_system`.
msg::Heartbeat ground_heartbeat(bool is_station);

}  // namespace mavloom::autopilot
