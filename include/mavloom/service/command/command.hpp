#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "mavloom/messages/enums/mav_cmd.hpp"
#include "mavloom/messages/enums/mav_frame.hpp"

namespace mavloom::service {

struct Command {
  msg::MavCmd id{};

  /// A position in the fifth and sixth is in degrees, or metres in a local frame. NaN is "unset".
  std::array<double, 7> params{};

  /// With a frame it travels as COMMAND_INT, which keeps a position to a centimetre; without, as
  /// COMMAND_LONG, which keeps it to a metre or so.
  std::optional<msg::MavFrame> frame;
};

/// "NAV_TAKEOFF", or the number of a command that has no name.
std::string command_name(msg::MavCmd id);

/// By number, or by name in either case, with or without "MAV_CMD_", "NAV_" or "DO_".
std::optional<msg::MavCmd> find_command(std::string_view name);

/// Whether its fifth and sixth parameters are a position.
bool has_position(msg::MavCmd id);

}  // namespace mavloom::service
