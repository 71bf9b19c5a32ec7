#include "sim/autopilot/modes.hpp"

#include "mavloom/autopilot/modes.hpp"

namespace mavloom::sim {
namespace {

// The table is indexed by `FlightStack`, and then by `Mode`. ArduCopter takes off in its guided
// mode.
constexpr std::array<std::array<std::string_view, all_modes.size()>, 2> mode_names = {
    {{"STABILIZE", "LOITER", "GUIDED", "AUTO", "RTL", "LAND", "GUIDED"},
     {"POSITION", "HOLD", "OFFBOARD", "MISSION", "RETURN", "LAND", "TAKEOFF"}}};

using ModeNumbers = std::array<std::uint32_t, all_modes.size()>;

ModeNumbers look_up_modes(FlightStack flight_stack) {
  ModeNumbers numbers{};
  for (const Mode mode : all_modes) {
    numbers[static_cast<std::size_t>(mode)] =
        autopilot::find_mode(firmware_of(flight_stack), name_of(flight_stack, mode)).value_or(0);
  }
  return numbers;
}

}  // namespace

std::string_view name_of(FlightStack flight_stack, Mode mode) {
  return mode_names[static_cast<std::size_t>(flight_stack)][static_cast<std::size_t>(mode)];
}

std::uint32_t custom_mode_of(FlightStack flight_stack, Mode mode) {
  static const std::array numbers = {look_up_modes(FlightStack::ardupilot),
                                     look_up_modes(FlightStack::px4)};
  return numbers[static_cast<std::size_t>(flight_stack)][static_cast<std::size_t>(mode)];
}

std::optional<Mode> mode_numbered(FlightStack flight_stack, std::uint32_t custom_mode) {
  for (const Mode mode : all_modes) {
    if (custom_mode_of(flight_stack, mode) == custom_mode) return mode;
  }
  return std::nullopt;
}

bool can_arm_in(FlightStack flight_stack, Mode mode) {
  if (mode == Mode::mission) return flight_stack == FlightStack::px4;
  return mode != Mode::return_home && mode != Mode::land;
}

}  // namespace mavloom::sim
