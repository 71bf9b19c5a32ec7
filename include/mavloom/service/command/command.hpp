#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::service {

using autopilot::Command;

/// A command's name, such as "NAV_TAKEOFF", or its number if it has no name.
std::string command_name(msg::MavCmd id);

/// Finds a command by number, or by name in either case, with or without "MAV_CMD_", "NAV_" or
/// "DO_".
std::optional<msg::MavCmd> find_command(std::string_view name);

/// A command from words. `name` is as for `find_command`. Each of up to seven `values` is a number,
/// or "nan" for one that is unset. `frame` is a MAV_FRAME by name or number, or empty.
Result<Command> parse_command(std::string_view name, const std::vector<std::string>& values,
                              std::string_view frame = {});

}  // namespace mavloom::service
