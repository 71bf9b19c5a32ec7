#pragma once

#include <cstddef>

#include "mavloom/messages/enums/mav_cmd.hpp"

namespace mavloom::autopilot {

/// Whether the command uses the parameter at `index`, which counts from 0. Stations leave stray
/// values in those that the specification leaves empty. A command that missions seldom hold is
/// taken to use all seven.
bool uses_param(msg::MavCmd command, std::size_t index);

}  // namespace mavloom::autopilot
