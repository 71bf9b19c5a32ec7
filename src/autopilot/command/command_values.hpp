#pragma once

#include "mavloom/autopilot/command_preparation.hpp"
#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

/// `command`, with NaN for each omitted value.
Command with_omitted_as_nan(Command command);

/// Objects if a value is unset that an autopilot would take for an order, as 0 releases a gripper.
Checked<> check_required_values(const Command& command);

/// `command`, with each NaN replaced by what this family takes for "unset".
Command with_unset_filled(Command command, Family family);

}  // namespace mavloom::autopilot
