#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/service/service.hpp"

// These helpers decide which of a vehicle's frames are evidence about a command.
namespace mavloom::service {

/// Whether a frame says something about the vehicle. A peer with component 0 is a whole system, and
/// the heartbeat of its camera, for one, does not.
inline bool speaks_for(const Peer& peer, wire::Frame frame, const Peer& from) {
  const auto heartbeat = frame.as<msg::Heartbeat>();
  return from.address == peer.address || !heartbeat ||
         heartbeat->autopilot != msg::MavAutopilot::invalid;
}

/// Recognises the frames that a vehicle sent before its ack, but that arrive after it, as when a
/// router sends acks first.
class AckOrder {
 public:
  explicit AckOrder(msg::MavCmd id) : id_(id) {}

  /// Whether the frame was sent before the ack. Call it with every frame of the vehicle.
  bool is_stale(wire::Frame frame, Instant now) {
    if (const auto ack = frame.as<msg::CommandAck>()) {
      if (ack->command != id_) return false;
      ack_sequence_ = frame.sequence();
      acked_at_ = now;
      return false;
    }
    if (!ack_sequence_ || now > acked_at_ + longest_delay) return false;
    const auto behind = static_cast<std::uint8_t>(*ack_sequence_ - frame.sequence());
    return behind >= 1 && behind <= most_overtaken;
  }

 private:
  // The sequence number wraps, so beyond these limits a frame that seems older is more likely a
  // newer one.
  static constexpr Duration longest_delay = std::chrono::seconds(3);
  static constexpr std::uint8_t most_overtaken = 64;

  msg::MavCmd id_;
  std::optional<std::uint8_t> ack_sequence_;
  Instant acked_at_{};
};

}  // namespace mavloom::service
