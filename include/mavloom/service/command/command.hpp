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

/// One of the parameters to which the MAVLink definitions give a label. The views never expire.
struct CommandParameter {
  int index = 0;  ///< From 1.
  /// The label in lower case, such as "accept_radius". "Latitude/X" gives two names.
  std::vector<std::string> names;
  std::string_view unit;
  std::string_view enum_name;  ///< The enum that names its values, or empty.
};

std::vector<CommandParameter> command_parameters(msg::MavCmd id);

/// A line for each of `command_parameters`, with its position, names, unit and named values.
std::string command_parameters_text(msg::MavCmd id);

/// A command from words. `name` is as for `find_command`. `frame` is a MAV_FRAME by name or number,
/// or empty.
///
/// `values` are in the order of the parameters, and may be followed by others such as
/// "altitude=20". A name is one of `command_parameters`, a beginning that only one has, or "param1"
/// to "param7". A value is a number, "nan" for one that is unset, or a name from the parameter's
/// enum.
Result<Command> parse_command(std::string_view name, const std::vector<std::string>& values,
                              std::string_view frame = {});

}  // namespace mavloom::service
