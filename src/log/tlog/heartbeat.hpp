#pragma once

#include <cstdint>

#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// What a HEARTBEAT says of its sender.
struct SenderKind {
  explicit SenderKind(wire::Frame heartbeat)
      : type(heartbeat.payload_byte(4)), autopilot(heartbeat.payload_byte(5)) {}

  bool is_px4() const { return autopilot == 12; }
  bool is_ardupilot() const { return autopilot == 3; }

  /// The type is checked too, since old ground stations claim to be autopilots.
  bool is_autopilot() const {
    constexpr std::uint8_t ground_station = 6;
    constexpr std::uint8_t no_autopilot = 8;
    return type != ground_station && autopilot != no_autopilot;
  }

  std::uint8_t type;
  std::uint8_t autopilot;
};

}  // namespace mavloom::log
