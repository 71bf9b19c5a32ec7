#pragma once

#include <optional>

#include "mavloom/base/time.hpp"

namespace mavloom::service {

/// How long a peer takes to answer, smoothed as TCP does it.
class RoundTrip {
 public:
  static constexpr Duration first_timeout = std::chrono::seconds(1);
  static constexpr Duration shortest_timeout = std::chrono::milliseconds(100);
  static constexpr Duration longest_timeout = std::chrono::seconds(10);

  /// Adds a sample: the time from a request that was sent once to its answer.
  void measure(Duration sample);

  /// Adds an upper bound: the time from the first of several tries to an answer. The least of five
  /// bounds in a row counts as a sample.
  void measure_at_most(Duration bound);

  std::optional<Duration> smoothed() const { return smoothed_; }

  /// After this long, a request or its answer is probably lost.
  Duration timeout() const;

 private:
  std::optional<Duration> smoothed_;
  Duration deviation_{};
  Duration least_bound_{};
  int bounds_ = 0;
};

/// Times a request that is repeated until it is answered. A radio loses frames whatever the load,
/// so the wait grows only slowly. Patience is counted from the last progress, not from the start.
class Retry {
 public:
  /// `round_trip` must outlive it.
  Retry(RoundTrip& round_trip, Duration patience, Duration shortest = RoundTrip::shortest_timeout)
      : round_trip_(&round_trip), patience_(patience), shortest_(shortest) {}

  /// The request went out, for the first time or again.
  void sent(Instant now);

  /// Its answer came: measures the round trip, and stops the timer.
  void answered(Instant now);

  /// Something useful came and more should follow unasked: waits anew, and measures nothing.
  void progressed(Instant now);

  /// Stops the timer, and measures nothing.
  void stop();

  /// When to send again or give up; `never` while stopped.
  Instant deadline() const { return deadline_; }
  bool is_exhausted(Instant now) const {
    return deadline_ != never && now >= later(since_, patience_);
  }

  /// How often the present request has been sent.
  int tries() const { return tries_; }

 private:
  void arm(Instant now);

  RoundTrip* round_trip_;
  Duration patience_;
  Duration shortest_;
  Instant since_{};
  Instant first_sent_{};
  Instant deadline_ = never;
  int tries_ = 0;
};

}  // namespace mavloom::service
