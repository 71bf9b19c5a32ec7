#pragma once

#include <cstdint>

#include "mavloom/base/time.hpp"

namespace mavloom::schedule {

enum class StreamKind : std::uint8_t {
  adjustable,  ///< Slowed when the link cannot carry everything.
  constant,    ///< Never slowed, but it waits for events.
  timed,       ///< Never slowed, and ahead of everything: a heartbeat.
};

struct StreamSettings {
  /// The time between frames. Zero sends each new sample that `Scheduler::on_sample` reports.
  Duration interval{};
  StreamKind kind = StreamKind::adjustable;
  /// A stream of priority 2 keeps twice the fraction of its rate that one of priority 1 does.
  float priority = 1;
  /// The stream is not slowed below this, unless the link cannot carry even the minimum rates.
  float min_hz = 0.2F;
  /// An estimate of its frames' size in bytes, used until one has been sent.
  std::uint16_t frame_size = 40;

  friend bool operator==(const StreamSettings&, const StreamSettings&) = default;
};

struct StreamStatistics {
  float requested_hz = 0;  ///< Without an interval, this is the rate of the samples.
  float achieved_hz = 0;
  Duration jitter{};     ///< The mean difference between one gap and the next.
  float multiplier = 1;  ///< The fraction of its rate that the stream is allowed.
  Duration slowdown{};   ///< What that adds to its interval.
  std::uint64_t frames = 0;
};

namespace detail {

/// Measures how often something happens, whether evenly or in bursts.
class RateMeter {
 public:
  void tick(Instant now);
  /// 0 until it is known, and falling towards 0 after the ticks stop.
  float hz(Instant now) const;
  /// `never` before the first tick.
  Instant last_tick() const { return last_; }

 private:
  Instant start_;
  Instant last_ = never;
  std::uint32_t count_ = 0;
  float hz_ = 0;
};

}  // namespace detail

/// The scheduler's state for one stream, which the caller owns. Derive from it to add what the
/// stream sends. It must stay at its address until it is removed, or its scheduler is no longer
/// used.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  const StreamSettings& settings() const { return settings_; }
  StreamStatistics statistics(Instant now) const;

  bool is_scheduled() const { return registered_.next != nullptr; }
  /// Whether the stream's time has come, so that it waits only for the link.
  bool is_due(Instant now) const { return waiting_.next != nullptr && wake_ <= now; }

 private:
  friend class Scheduler;

  /// A place in a ring of streams.
  struct Link {
    Stream* previous = nullptr;
    Stream* next = nullptr;
  };

  bool follows_samples() const { return settings_.interval == Duration::zero(); }
  float requested_hz(Instant now) const;

  StreamSettings settings_;
  Link registered_;
  Link waiting_;
  Instant wake_;         // When it is due. Its group is sorted by this.
  Instant last_turn_;    // When its last frame was meant to go, which keeps the rate exact.
  Duration interval_{};  // After slowing.
  Duration last_gap_{};
  Duration jitter_{};
  detail::RateMeter samples_;
  detail::RateMeter sent_;
  std::uint64_t frames_ = 0;
  float frame_size_ = 0;
  float demand_ = 0;  // In bytes/s.
  float floor_ = 0;   // The lowest multiplier.
  float multiplier_ = 1;
  std::uint8_t group_ = 0;
};

}  // namespace mavloom::schedule
