#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mavloom/autopilot/high_latency.hpp"
#include "mavloom/autopilot/status.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::autopilot {

/// Keeps the latest of what one autopilot sends, and reads its status from that. It sends nothing.
class StatusTracker {
 public:
  static constexpr Duration lost_after = std::chrono::seconds(5);
  static constexpr Duration high_latency_lost_after = std::chrono::minutes(4);
  static constexpr std::size_t max_texts = 20;
  static constexpr std::size_t max_text_bytes = 400;

  /// The messages that the status is read from.
  static std::span<const wire::MessageId> messages();

  explicit StatusTracker(wire::Address source) : source_(source) {}

  /// Takes any frame, and ignores those of other senders.
  void take(wire::Frame frame, Instant now);

  /// Takes a heartbeat that came before the tracker was made.
  void take(const msg::Heartbeat& heartbeat, Instant time);

  /// Takes a report that came before the tracker was made.
  void take(const HighLatencyReading& report, Instant time);

  /// Adds a whole text, or an event in words.
  void add_text(msg::MavSeverity severity, std::string_view text, Instant now);

  /// Overrides the firmware that the heartbeat suggests, as a banner among the frames also does.
  void set_firmware(Firmware firmware) { firmware_ = firmware; }

  VehicleStatus status(Instant now) const;

  /// The latest of one of the `messages`, unless it has stopped coming while others go on.
  template <wire::TypedMessage T>
  std::optional<T> latest() const {
    const Sample* sample = current(T::message_spec.id);
    return sample != nullptr ? sample->frame.frame().template as<T>() : std::nullopt;
  }

  /// When one of the `messages` last came.
  std::optional<Instant> last_arrival(wire::MessageId id) const;

 private:
  struct Sample {
    wire::FrameBuffer frame;
    Instant time;
    Duration interval{};
  };
  struct Text {
    msg::MavSeverity severity;
    std::string text;
    Instant time;
  };

  const Sample* current(wire::MessageId id) const;

  wire::Address source_;
  Firmware firmware_ = Firmware::unknown;
  std::map<wire::MessageId, Sample> samples_;
  std::deque<Text> texts_;
  std::optional<Instant> last_heard_;
  HighLatencyDetector latency_;
  std::optional<HighLatencyReading> report_;  // It is kept only on a high-latency link.
};

/// The messages that this vehicle must stream for a whole status, each with its rate in hertz.
std::vector<std::pair<wire::MessageId, double>> status_streams(const msg::Heartbeat& heartbeat,
                                                               double motion_hz);

}  // namespace mavloom::autopilot
