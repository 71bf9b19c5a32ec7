#include "sim/autopilot/modes.hpp"

#include "mavloom/autopilot/modes.hpp"

namespace mavloom::sim {
namespace {

// The table is indexed by `FlightStack`, and then by `Mode`. ArduCopter takes off in its guided
// mode, and PX4 brakes in its hold.
constexpr std::size_t mode_count = all_modes.size() + 1;
constexpr std::array<std::array<std::string_view, mode_count>, 2> mode_names = {
    {{"STABILIZE", "LOITER", "GUIDED", "AUTO", "RTL", "LAND", "GUIDED", "BRAKE"},
     {"POSITION", "HOLD", "OFFBOARD", "MISSION", "RETURN", "LAND", "TAKEOFF", "HOLD"}}};

using ModeNumbers = std::array<std::uint32_t, mode_count>;

ModeNumbers look_up_modes(FlightStack flight_stack) {
  ModeNumbers numbers{};
  for (std::size_t i = 0; i < mode_count; ++i) {
    numbers[i] =
        autopilot::find_mode(firmware_of(flight_stack), name_of(flight_stack, static_cast<Mode>(i)))
            .value_or(0);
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
  for (std::size_t i = 0; i < mode_count; ++i) {
    const auto mode = static_cast<Mode>(i);
    if (custom_mode_of(flight_stack, mode) == custom_mode) return mode;
  }
  return std::nullopt;
}

bool can_arm_in(FlightStack flight_stack, Mode mode) {
  if (mode == Mode::mission) return flight_stack == FlightStack::px4;
  return mode != Mode::return_home && mode != Mode::land && mode != Mode::brake;
}

}  // namespace mavloom::sim
