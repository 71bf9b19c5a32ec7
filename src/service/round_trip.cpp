#include "mavloom/service/round_trip.hpp"

#include <algorithm>

namespace mavloom::service {

// As in TCP, each sample moves the mean by an eighth of its error, and the deviation by a quarter.
void RoundTrip::measure(Duration sample) {
  bounds_ = 0;
  if (!smoothed_) {
    smoothed_ = sample;
    deviation_ = sample / 8;
    return;
  }
  deviation_ += (std::chrono::abs(sample - *smoothed_) - deviation_) / 4;
  *smoothed_ += (sample - *smoothed_) / 8;
}

void RoundTrip::measure_at_most(Duration bound) {
  // Loss alone seldom forces so many requests in a row to be repeated, but a time-out that is too
  // short does.
  constexpr int enough_bounds = 5;
  least_bound_ = bounds_ == 0 ? bound : std::min(least_bound_, bound);
  if (++bounds_ == enough_bounds) measure(least_bound_);
}

Duration RoundTrip::timeout() const {
  if (!smoothed_) return first_timeout;
  const Duration margin = std::max(4 * deviation_, *smoothed_ / 5);
  return std::clamp(*smoothed_ + margin, shortest_timeout, longest_timeout);
}

void Retry::sent(Instant now) {
  if (deadline_ == never) since_ = now;
  if (tries_++ == 0) first_sent_ = now;
  arm(now);
}

void Retry::answered(Instant now) {
  if (tries_ == 1) round_trip_->measure(now - first_sent_);
  if (tries_ > 1) round_trip_->measure_at_most(now - first_sent_);
  stop();
}

void Retry::progressed(Instant now) {
  tries_ = 0;
  since_ = now;
  arm(now);
}

void Retry::stop() {
  tries_ = 0;
  deadline_ = never;
}

// Each repeat waits a sixteenth of the time-out longer than the one before.
void Retry::arm(Instant now) {
  const Duration timeout = std::max(round_trip_->timeout(), shortest_);
  const Duration wait = timeout + timeout * std::max(tries_ - 1, 0) / 16;
  deadline_ = std::min(now + wait, later(since_, patience_));
}

}  // namespace mavloom::service
