#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "mavloom/base/time.hpp"
#include "monitor/sequence_tracker.hpp"

namespace mavloom::monitor {

/// Tells the gaps that a router's scheduler leaves in a sequence on purpose, "thinning", from those
/// of a lossy link.
///
/// A lossy link loses heartbeats as often as other frames, and keeps frames in order. A scheduler
/// leaves out no heartbeat, and reorders frames. While the evidence points to a scheduler, loss is
/// estimated from the share of missed heartbeats, and not from the gaps.
class ThinningDetector {
 public:
  /// The loss that is assumed for a link behind a scheduler. Heartbeats alone show thinning only of
  /// more than this share, because a smaller disturbance that is in step with them could spare them
  /// too.
  static constexpr double loss_behind_a_scheduler = 0.15;

  struct Counts {
    std::uint64_t received = 0;
    std::uint64_t missing = 0;
    std::uint64_t heartbeats = 0;
    std::uint64_t missed_heartbeats = 0;
    std::uint64_t damaged_stretches = 0;
    Instant time;
  };

  explicit ThinningDetector(Instant now) : start_{.time = now}, latest_{.time = now} {}

  /// `numbering` has already taken the frame. `damaged_stretches` is the link's total.
  void on_heartbeat(const SequenceTracker& numbering, std::uint64_t damaged_stretches, Instant now);
  void on_order(SequenceTracker::Order order, wire::MessageId id, Instant now);

  std::uint64_t lost(const SequenceTracker& numbering) const;
  /// When the thinning that goes on now began.
  std::optional<Instant> thinned_since() const;
  bool was_ever_thinned() const { return was_ever_thinned_; }
  /// The counts as they stood at the last heartbeat.
  const Counts& counts() const { return latest_; }

 private:
  std::uint64_t heartbeats_missed_until(Instant now);
  void learn_period(Duration interval);
  void add_evidence(double evidence);
  std::uint64_t left_out(const SequenceTracker& numbering) const;

  Counts start_;  // At the start of the time that the evidence covers.
  Counts latest_;
  std::uint64_t left_out_earlier_ = 0;
  double evidence_ = 0;  // The logarithm of how much likelier a scheduler is than a lossy link.
  Duration period_ = std::chrono::seconds(1);
  Duration last_interval_{};
  std::uint8_t slow_beats_ = 0;
  std::uint8_t clean_beats_ = 0;
  bool is_thinned_ = false;
  bool was_ever_thinned_ = false;
};

}  // namespace mavloom::monitor
