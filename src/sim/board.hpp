#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/sim/scenario.hpp"

namespace mavloom::sim {

/// What a log says of the flight controller that wrote it.
struct Board {
  std::optional<std::uint64_t> id;
  WallTime boot_time;
};

/// The board's serial number, as AUTOPILOT_VERSION.uid2 gives it.
std::array<std::uint8_t, 18> board_uid(FlightStack flight_stack, std::uint64_t id);

/// The line of ArduPilot's banner that names the board, and gives its serial number in three words.
std::string ardupilot_board_text(std::uint64_t id);

/// The 36 hex digits of a ULog's `sys_uuid`.
std::string px4_uuid_text(std::uint64_t id);

}  // namespace mavloom::sim
