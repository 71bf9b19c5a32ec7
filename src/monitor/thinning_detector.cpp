// This is a sequential likelihood-ratio test. At each heartbeat it takes the share of frames that
// went missing since the last one. A heartbeat that arrives despite a large share adds evidence for
// a scheduler, and each missed one takes evidence away. A frame out of turn adds a fixed amount.
// Thinning starts at a threshold, and ends when the evidence falls to 0 or the gaps stop.

#include "monitor/thinning_detector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "mavloom/schedule/frame_queue.hpp"

namespace mavloom::monitor {
namespace {

using namespace std::chrono_literals;

// The share of missing frames is capped at this, which limits the evidence from any one heartbeat.
constexpr double most_missing = 0.9;
// An overflowing buffer may spare the heartbeats too, but it cuts frames. Each parse error
// therefore explains up to this many missing frames.
constexpr double frames_a_damaged_stretch = 8;
// The thresholds of evidence, as natural logarithms: odds of about 1,000 to 1, or of 20 to 1 for a
// sender that has been thinned before.
constexpr double evidence_at_first = 7;
constexpr double evidence_again = 3;
constexpr double most_evidence = 10;
constexpr double evidence_of_a_frame_out_of_turn = 1;
// Thinning has ended after this many heartbeats without a gap.
constexpr std::uint8_t clean_beats_to_end = 3;

// Order is no evidence after this long without a heartbeat, as loss could then not be estimated.
constexpr Duration longest_heartbeat_silence = 5s;
// A heartbeat that is up to three quarters of a period late was only delayed.
constexpr double tolerated_lateness = 0.75;
// Delay alone cannot bring three heartbeats within this many periods. If they come so close, the
// period is shorter than assumed.
constexpr double fewest_periods_for_three = 1.3;
// Heartbeats that come closer together than this were waiting in a buffer.
constexpr Duration shortest_period = 40ms;
// The period is reset to a second when this many heartbeats in a row each seem to follow a missed
// one.
constexpr std::uint8_t slow_beats_to_forget = 8;
// A shorter period shows within this many heartbeats, even if half are lost.
constexpr std::uint64_t beats_to_learn = 24;

std::uint64_t growth(std::uint64_t from, std::uint64_t to) { return to > from ? to - from : 0; }

}  // namespace

void ThinningDetector::learn_period(Duration interval) {
  const Duration before = std::exchange(last_interval_, interval);
  if (std::min(before, interval) < shortest_period) return;
  if (before + interval >= fewest_periods_for_three * period_) return;
  period_ = std::min(before, interval);
  // With too long a period, missed heartbeats went unnoticed, so the evidence so far was false.
  if (latest_.heartbeats < beats_to_learn) is_thinned_ = was_ever_thinned_ = false;
  if (!is_thinned_) evidence_ = 0;
}

std::uint64_t ThinningDetector::heartbeats_missed_until(Instant now) {
  if (latest_.heartbeats == 0) return 0;
  learn_period(now - latest_.time);
  const double periods = to_seconds(now - latest_.time) / to_seconds(period_);
  const auto missed = static_cast<std::uint64_t>(std::max(periods - tolerated_lateness, 0.0));
  slow_beats_ = missed == 0 ? 0 : slow_beats_ + 1;
  if (slow_beats_ == slow_beats_to_forget) {
    period_ = 1s;
    slow_beats_ = 0;
  }
  return missed;
}

void ThinningDetector::on_heartbeat(const SequenceTracker& numbering,
                                    std::uint64_t damaged_stretches, Instant now) {
  if (latest_.heartbeats > 0 && numbering.received() == latest_.received) return;  // A repeat.
  const std::uint64_t missed = heartbeats_missed_until(now);
  const Counts before = latest_;
  latest_ = {numbering.received(),  numbering.missing(),
             before.heartbeats + 1, before.missed_heartbeats + missed,
             damaged_stretches,     now};
  if (before.heartbeats == 0) return;

  const auto missing = static_cast<double>(growth(before.missing, latest_.missing));
  const auto received = static_cast<double>(latest_.received - before.received);
  const auto damage = static_cast<double>(growth(before.damaged_stretches, damaged_stretches));
  const double unexplained = std::max(missing - frames_a_damaged_stretch * damage, 0.0);
  const double share = std::min(unexplained / std::max(unexplained + received, 1.0), most_missing);
  const double of_arrival = std::log((1 - loss_behind_a_scheduler) / (1 - share));
  const double of_a_miss =
      std::log(loss_behind_a_scheduler / std::max(share, loss_behind_a_scheduler));
  add_evidence(of_arrival + static_cast<double>(missed) * of_a_miss);

  clean_beats_ = missing == 0 ? clean_beats_ + 1 : 0;
  if (evidence_ > 0 && clean_beats_ < clean_beats_to_end) return;
  left_out_earlier_ += left_out(numbering);
  // A heartbeat that overtakes a queue opens the first gap of a thinning, so the next test includes
  // this interval.
  start_ = is_thinned_ || missed != 0 ? latest_ : before;
  is_thinned_ = false;
  evidence_ = 0;
  clean_beats_ = 0;
}

void ThinningDetector::on_order(SequenceTracker::Order order, wire::MessageId id, Instant now) {
  if (order == SequenceTracker::Order::in_turn) return;
  // Once fresh frames are a whole lap ahead of a queue, the two look like separate senders. The
  // queue's frames still count as evidence, since their gaps keep coming until it is empty.
  const bool may_be_queued = evidence_ > 0 && schedule::lane_of(id) == schedule::Lane::transfer;
  if (order == SequenceTracker::Order::other_counter && !may_be_queued) return;
  if (now - latest_.time > longest_heartbeat_silence) return;
  clean_beats_ = 0;
  add_evidence(evidence_of_a_frame_out_of_turn);
}

void ThinningDetector::add_evidence(double evidence) {
  evidence_ = std::clamp(evidence_ + evidence, 0.0, most_evidence);
  if (latest_.heartbeats > 0 &&
      evidence_ >= (was_ever_thinned_ ? evidence_again : evidence_at_first)) {
    is_thinned_ = was_ever_thinned_ = true;
  }
}

std::uint64_t ThinningDetector::left_out(const SequenceTracker& numbering) const {
  if (!is_thinned_) return 0;
  const std::uint64_t lost = (numbering.received() - start_.received) *
                             (latest_.missed_heartbeats - start_.missed_heartbeats) /
                             std::max<std::uint64_t>(latest_.heartbeats - start_.heartbeats, 1);
  return growth(start_.missing + lost, numbering.missing());
}

std::uint64_t ThinningDetector::lost(const SequenceTracker& numbering) const {
  return growth(left_out_earlier_ + left_out(numbering), numbering.missing());
}

std::optional<Instant> ThinningDetector::thinned_since() const {
  return is_thinned_ ? std::optional(start_.time) : std::nullopt;
}

}  // namespace mavloom::monitor
