#pragma once

#include <cstddef>
#include <cstdint>

namespace mavloom::sim {

/// Whose modes, conventions and log format the aircraft has. It flies the same with either.
enum class Flavour : std::uint8_t { ardupilot, px4 };

/// ArduPilot keeps home as item 0.
constexpr std::size_t first_mission_item(Flavour flavour) {
  return flavour == Flavour::ardupilot ? 1 : 0;
}

}  // namespace mavloom::sim
