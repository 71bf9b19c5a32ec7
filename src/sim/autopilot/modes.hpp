#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/flight_stack.hpp"

namespace mavloom::sim {

/// The modes that the aircraft can fly. `piloted` holds its place and follows the sticks, and
/// ArduCopter's `brake` ignores them.
enum class Mode : std::uint8_t {
  piloted,
  hold,
  guided,
  mission,
  return_home,
  land,
  takeoff,
  brake
};

/// The modes that both flight stacks have.
inline constexpr std::array all_modes = {Mode::piloted,     Mode::hold, Mode::guided, Mode::mission,
                                         Mode::return_home, Mode::land, Mode::takeoff};

std::string_view name_of(FlightStack flight_stack, Mode mode);
std::uint32_t custom_mode_of(FlightStack flight_stack, Mode mode);

/// Empty for a mode that is not simulated.
std::optional<Mode> mode_numbered(FlightStack flight_stack, std::uint32_t custom_mode);

bool can_arm_in(FlightStack flight_stack, Mode mode);

}  // namespace mavloom::sim
