#pragma once

#include <string_view>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::autopilot {

/// Whether a message of ArduPilot's stream groups is only for other firmwares than this one.
/// ArduPilot may accept a rate for such a message, and then complain each time that it is due.
bool is_streamed_only_by_others(Firmware firmware, std::string_view message);

/// Whether the autopilot gives the rate of a message that it does not have as "off", where the
/// specification says "not available".
bool reports_missing_stream_as_off(Family family);

}  // namespace mavloom::autopilot
