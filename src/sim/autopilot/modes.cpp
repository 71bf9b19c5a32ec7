#include "sim/autopilot/modes.hpp"

#include "mavloom/autopilot/modes.hpp"

namespace mavloom::sim {
namespace {

// By `Flavour`, and then by `Mode`. ArduCopter takes off in its guided mode.
constexpr std::array<std::array<std::string_view, all_modes.size()>, 2> mode_names = {
    {{"STABILIZE", "LOITER", "GUIDED", "AUTO", "RTL", "LAND", "GUIDED"},
     {"POSITION", "HOLD", "OFFBOARD", "MISSION", "RETURN", "LAND", "TAKEOFF"}}};

using ModeNumbers = std::array<std::uint32_t, all_modes.size()>;

ModeNumbers look_up_modes(Flavour flavour) {
  ModeNumbers numbers{};
  for (const Mode mode : all_modes) {
    numbers[static_cast<std::size_t>(mode)] =
        autopilot::find_mode(firmware_of(flavour), name_of(flavour, mode)).value_or(0);
  }
  return numbers;
}

}  // namespace

std::string_view name_of(Flavour flavour, Mode mode) {
  return mode_names[static_cast<std::size_t>(flavour)][static_cast<std::size_t>(mode)];
}

std::uint32_t custom_mode_of(Flavour flavour, Mode mode) {
  static const std::array numbers = {look_up_modes(Flavour::ardupilot),
                                     look_up_modes(Flavour::px4)};
  return numbers[static_cast<std::size_t>(flavour)][static_cast<std::size_t>(mode)];
}

std::optional<Mode> mode_numbered(Flavour flavour, std::uint32_t custom_mode) {
  for (const Mode mode : all_modes) {
    if (custom_mode_of(flavour, mode) == custom_mode) return mode;
  }
  return std::nullopt;
}

bool can_arm_in(Flavour flavour, Mode mode) {
  if (mode == Mode::mission) return flavour == Flavour::px4;
  return mode != Mode::return_home && mode != Mode::land;
}

}  // namespace mavloom::sim
