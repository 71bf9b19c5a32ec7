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

  /// A position in the fifth and sixth parameters is in degrees, or in metres in a local frame. NaN
  /// means "unset".
  std::array<double, 7> params{};

  /// The frame, which says what the height is measured from. In a command to be prepared, empty
  /// means "above home". In a prepared or received one, it means that the command travels as
  /// COMMAND_LONG.
  std::optional<msg::MavFrame> frame;

  /// How many of `params` were given. The rest are omitted, whatever they hold.
  std::size_t given = 7;

  /// A command with up to seven leading values, and the rest omitted.
  static Command of(msg::MavCmd id, const std::vector<double>& values = {},
                    std::optional<msg::MavFrame> frame = {});
};

/// Whether the command's fifth and sixth parameters are a position.
bool has_position(msg::MavCmd id);

/// Whether the command asks for a message, and changes nothing.
bool only_asks(msg::MavCmd id);

/// Whether running the command twice is known to do the same as running it once. It is false for an
/// unknown command.
bool is_safe_to_repeat(const Command& command);

/// The harm that the command would do in flight, such as "stop its motors and servos", if its name
/// does not say so and the autopilot does not refuse it. It is empty for most commands.
std::optional<std::string_view> harm_in_flight(const Command& command);

/// What a height is measured from.
enum class Datum : std::uint8_t { sea_level, home, terrain };

/// The datum that the specification gives a frame. It is empty for a frame whose position is not in
/// degrees.
std::optional<Datum> datum_of(msg::MavFrame frame);

}  // namespace mavloom::autopilot
