#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::log {

/// On a link that is paid for by the message, a vehicle sends only these, and no heartbeat.
inline bool is_high_latency_report(std::string_view message) {
  return message == "HIGH_LATENCY2" || message == "HIGH_LATENCY";
}

inline bool tells_sender_kind(std::string_view message) {
  return message == "HEARTBEAT" || is_high_latency_report(message);
}

/// What a message that passes `tells_sender_kind` says of its sender.
struct SenderKind {
  explicit SenderKind(wire::Frame frame) {
    // The older HIGH_LATENCY says nothing of its sender, but only a vehicle sends it.
    if (frame.id() == msg::Heartbeat::message_spec.id) {
      constexpr std::size_t type_offset = 4;
      type = frame.payload_byte(type_offset);
      autopilot = frame.payload_byte(type_offset + 1);
    } else if (frame.is<msg::HighLatency2>()) {
      const msg::Heartbeat heartbeat = autopilot::read_high_latency(frame)->heartbeat;
      type = static_cast<std::uint8_t>(heartbeat.type);
      autopilot = static_cast<std::uint8_t>(heartbeat.autopilot);
    }
  }

  bool is_px4() const { return autopilot == 12; }
  bool is_ardupilot() const { return autopilot == 3; }
  bool is_ground_station() const { return type == 6; }

  /// The type is checked too, since old ground stations claim to be autopilots.
  bool is_autopilot() const {
    constexpr std::uint8_t no_autopilot = 8;
    return !is_ground_station() && autopilot != no_autopilot;
  }

  std::optional<std::uint8_t> type;
  std::uint8_t autopilot = 0;
};

}  // namespace mavloom::log
