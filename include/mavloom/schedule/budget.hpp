#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "mavloom/base/time.hpp"

namespace mavloom::schedule {

/// The rate that stands for no limit.
inline constexpr float unlimited = std::numeric_limits<float>::infinity();

namespace detail {

/// Finds what a radio can carry from its `txbuf` reports, and keeps its buffer nearly empty.
class RadioSteering {
 public:
  /// In bytes/s: `unlimited` until the radio's buffer is half full, and again once it has room to
  /// spare or stops reporting.
  float rate() const { return rate_; }
  bool is_reporting() const { return last_report_ != never; }

  void on_sent(std::size_t bytes, bool is_heartbeat);
  void on_report(std::uint8_t txbuf, Instant now);
  /// Cuts the rate, or stops steering, if the reports have stopped.
  void review(Instant now);

 private:
  void steer(float queued, float drained, float sent);

  float rate_ = unlimited;
  float capacity_ = 0;
  float queued_ = 0;
  Instant last_report_ = never;
  std::uint64_t sent_ = 0;  // Since the last report, as are the next two.
  std::uint32_t heartbeats_ = 0;
  std::uint8_t blind_cuts_ = 0;
  std::uint8_t empty_reports_ = 0;
};

/// Paces a link with a token bucket that is only a few milliseconds deep. Frames then wait in our
/// queues, where urgent ones can overtake them, and not in the driver. It also estimates the link's
/// capacity from how long the driver is blocked.
class Budget {
 public:
  /// How far sending may run ahead of the rate, not counting the last frame.
  static constexpr Duration lead = std::chrono::milliseconds(4);

  /// 99% of the limit is used, which lets a line of exactly that speed catch up.
  void set_limit(float bytes_per_s) { limit_ = bytes_per_s; }

  /// The rate at which frames are paced: the limit or the radio's rate, whichever is lower.
  float rate() const;
  /// The rate that is shared out: `rate()`, or less if the driver has often been blocked.
  float capacity() const;

  bool allows_frame(Instant now) const { return spent_until_ <= now + lead; }
  /// When to ask `allows_frame` again.
  Instant ready_at() const { return spent_until_ - lead / 2; }

  /// `was_waiting` says that the frame was waiting for the budget. The time lost to a late wake-up
  /// is then credited.
  void spend(std::size_t bytes, bool was_waiting, Instant now);
  void add_blocked_time(Duration time) { blocked_ += time; }
  void review(Instant now);

  RadioSteering& radio() { return radio_; }
  const RadioSteering& radio() const { return radio_; }

 private:
  float limit_ = unlimited;
  float carried_ = unlimited;
  Instant spent_until_;
  Instant window_start_;
  Duration blocked_{};
  std::uint64_t window_bytes_ = 0;
  RadioSteering radio_;
};

}  // namespace detail
}  // namespace mavloom::schedule
