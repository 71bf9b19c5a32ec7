#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

/// One entry of a firmware's table of flight modes.
struct NamedMode {
  std::string_view name;
  std::uint32_t custom_mode = 0;  ///< As a heartbeat shows it.
};

/// A firmware's flight modes, as static data. It is empty for an unknown firmware, because a wrong
/// table would turn one mode's name into another mode.
std::span<const NamedMode> modes_of(Firmware firmware);

/// The `custom_mode` for a number or a name. Case, spaces and underscores in a name do not matter.
std::optional<std::uint32_t> find_mode(Firmware firmware, std::string_view name);

/// The mode's name, or its number if it has none.
std::string mode_name(Firmware firmware, std::uint32_t custom_mode);

/// The DO_SET_MODE that asks for a mode. It fails for one that would arrive as another mode.
Result<Command> mode_command(Family family, std::uint32_t custom_mode);

/// The mode that a DO_SET_MODE asks for.
std::optional<std::uint32_t> mode_in_command(Family family, const Command& command);

/// PX4 logs a navigation state in place of its mode. A state without a name is given as its number.
std::string px4_navigation_state_name(int state);
std::optional<int> px4_navigation_state(std::uint32_t custom_mode);

}  // namespace mavloom::autopilot
