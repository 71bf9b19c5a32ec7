#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mavloom/autopilot/command.hpp"

namespace mavloom::service {

using autopilot::Command;
using autopilot::has_position;

/// "NAV_TAKEOFF", or the number of a command that has no name.
std::string command_name(msg::MavCmd id);

/// By number, or by name in either case, with or without "MAV_CMD_", "NAV_" or "DO_".
std::optional<msg::MavCmd> find_command(std::string_view name);

}  // namespace mavloom::service
