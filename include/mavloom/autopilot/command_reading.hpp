#pragma once

#include <optional>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::autopilot {

/// What a firmware measures the height of a command from, as the command arrives: with a frame as
/// COMMAND_INT, and without one as COMMAND_LONG. Empty if it refuses the command in that form, or
/// reads it in a way that no datum describes.
///
/// PX4 never looks at the frame, and takes every height to be above sea level.
std::optional<Datum> datum_as_read(Firmware firmware, const Command& command);

}  // namespace mavloom::autopilot
