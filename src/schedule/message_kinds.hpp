#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/radio.hpp"
#include "mavloom/messages/radio_status.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

constexpr bool is_radio_report(wire::MessageId id) {
  return id == msg::RadioStatus::message_spec.id || id == msg::Radio::message_spec.id;
}

/// Whether it is the position that stations show.
constexpr bool is_position(wire::MessageId id) {
  return id == msg::GlobalPositionInt::message_spec.id;
}

/// A sample of something that is reported again and again, so that a newer one makes it worthless.
struct StateSample {
  /// Tells battery 0 from battery 1.
  std::uint64_t instance = 0;
  /// When the sender took it, if the message says.
  std::optional<std::chrono::microseconds> time;
  /// Whether `time` is sure to count from the sender's boot. Otherwise it may be Unix time.
  bool is_boot_time = false;
};

/// Empty for all that is not on the list of known state messages: commands, acks, texts, transfers,
/// corrections, traffic reports, tunnels and unknown ids.
std::optional<StateSample> as_state(wire::Frame frame);

/// Whether a scheduler sends it soon or never: state, and commands with their acks. Any other frame
/// may wait in a queue while thousands pass.
bool is_prompt(wire::Frame frame);

/// Tells apart the instances of any message.
inline std::uint64_t instance_of(wire::Frame frame) {
  const std::optional<StateSample> state = as_state(frame);
  return state ? state->instance : frame.instance();
}

bool is_high_latency_report(wire::MessageId id);

/// Whether the protocol's guide allows a message on a link that is paid for by the message.
bool suits_high_latency(wire::MessageId id);

}  // namespace mavloom::schedule
