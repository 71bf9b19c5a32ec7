#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/messages/enums/mav_cmd.hpp"
#include "mavloom/messages/enums/mav_frame.hpp"

namespace mavloom::autopilot {

struct Command {
  msg::MavCmd id{};

  /// A position in the fifth and sixth is in degrees, or metres in a local frame. NaN is "unset".
  std::array<double, 7> params{};

  /// What its height is measured from. In a command to be sent, none means "above home". In one
  /// that is prepared or received, none means that it travels as COMMAND_LONG.
  std::optional<msg::MavFrame> frame;

  /// How many of `params` were given. The rest are omitted, whatever they hold.
  std::size_t given = 7;

  /// A command with up to seven leading values, and the rest omitted.
  static Command of(msg::MavCmd id, const std::vector<double>& values = {},
                    std::optional<msg::MavFrame> frame = {});
};

/// Whether its fifth and sixth parameters are a position.
bool has_position(msg::MavCmd id);

/// Whether it asks for a message, and changes nothing.
bool only_asks(msg::MavCmd id);

/// Whether it is known to do the same when it is run twice. An unknown command is not.
bool is_safe_to_repeat(const Command& command);

/// What it would do to a vehicle in flight, though its name does not say so and the autopilot does
/// not refuse it. Empty for most commands.
std::optional<std::string_view> harm_in_flight(const Command& command);

/// What a height is measured from.
enum class Datum : std::uint8_t { sea_level, home, terrain };

/// By the specification. Empty for a frame whose position is not in degrees.
std::optional<Datum> datum_of(msg::MavFrame frame);

}  // namespace mavloom::autopilot
