#include "sim/board.hpp"

#include <fmt/core.h>

#include <bit>

namespace mavloom::sim {

std::array<std::uint8_t, 18> board_uid(FlightStack flight_stack, std::uint64_t id) {
  std::array<std::uint8_t, 18> uid{};
  const bool is_px4 = flight_stack == FlightStack::px4;
  // PX4 begins with the code of the processor's architecture, and ends with the lowest byte.
  if (is_px4) uid[1] = 1;
  // ArduPilot has three little-endian words, of which the text shows the highest first.
  const std::uint64_t bits = is_px4 ? id : std::rotl(id, 32);
  for (std::size_t i = 0; i < sizeof id; ++i)
    uid[is_px4 ? uid.size() - 1 - i : 4 + i] = static_cast<std::uint8_t>(bits >> (8 * i));
  return uid;
}

std::string ardupilot_board_text(std::uint64_t id) {
  return fmt::format("mavloom 00000000 {:08X} {:08X}", id >> 32U, id & UINT32_MAX);
}

std::string px4_uuid_text(std::uint64_t id) {
  std::string text;
  for (const std::uint8_t byte : board_uid(FlightStack::px4, id))
    text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace mavloom::sim
