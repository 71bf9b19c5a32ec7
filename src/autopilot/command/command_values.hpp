#pragma once

#include "mavloom/autopilot/command_preparation.hpp"
#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

/// `command`, with NaN for each omitted value.
Command with_omitted_as_nan(Command command);

/// Objects if a required value is unset. An autopilot would read it as 0, which is an order too: it
/// releases a gripper, for example.
Checked<> check_required_values(const Command& command);

/// `command`, with each NaN replaced by what this family takes for "unset".
Command with_unset_filled(Command command, Family family);

}  // namespace mavloom::autopilot
