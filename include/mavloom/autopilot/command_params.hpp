#pragma once

#include <cstddef>

#include "mavloom/messages/enums/mav_cmd.hpp"

namespace mavloom::autopilot {

/// False for a parameter that the specification leaves empty, and in which stations leave stray
/// values. `index` counts from 0. A command that missions seldom hold is taken to use all seven.
bool uses_param(msg::MavCmd command, std::size_t index);

}  // namespace mavloom::autopilot
