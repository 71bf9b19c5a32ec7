#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/flavour.hpp"

namespace mavloom::sim {

/// The modes that the aircraft can fly. `piloted` holds its place and follows the sticks.
enum class Mode : std::uint8_t { piloted, hold, guided, mission, return_home, land, takeoff };

inline constexpr std::array all_modes = {Mode::piloted,     Mode::hold, Mode::guided, Mode::mission,
                                         Mode::return_home, Mode::land, Mode::takeoff};

std::string_view name_of(Flavour flavour, Mode mode);
std::uint32_t custom_mode_of(Flavour flavour, Mode mode);

/// Empty for a mode that is not simulated.
std::optional<Mode> mode_numbered(Flavour flavour, std::uint32_t custom_mode);

bool can_arm_in(Flavour flavour, Mode mode);

}  // namespace mavloom::sim
