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

struct NamedMode {
  std::string_view name;
  std::uint32_t custom_mode = 0;  ///< As a heartbeat shows it.
};

/// Empty for an unknown firmware: a wrong table would turn one mode's name into another mode.
std::span<const NamedMode> modes_of(Firmware firmware);

/// By number, or by name, whatever its case, spaces and underscores.
std::optional<std::uint32_t> find_mode(Firmware firmware, std::string_view name);

/// Its name, or its number if it has none.
std::string mode_name(Firmware firmware, std::uint32_t custom_mode);

/// The DO_SET_MODE that asks for a mode. It fails for one that would arrive as another mode.
Result<Command> mode_command(Family family, std::uint32_t custom_mode);

/// The mode that a DO_SET_MODE asks for.
std::optional<std::uint32_t> mode_in_command(Family family, const Command& command);

/// PX4 logs a navigation state in place of its mode. The name is the number if there is no other.
std::string px4_navigation_state_name(int state);
std::optional<int> px4_navigation_state(std::uint32_t custom_mode);

}  // namespace mavloom::autopilot
