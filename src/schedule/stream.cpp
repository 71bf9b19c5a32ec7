#include "mavloom/schedule/stream.hpp"

#include <algorithm>

#include "schedule/seconds.hpp"

namespace mavloom::schedule {

using namespace std::chrono_literals;

void detail::RateMeter::tick(Instant now) {
  if (last_ == never) {
    start_ = now;
  } else {
    ++count_;
    // The rate is measured over a second, or over a quarter of one for a fast or a new stream.
    const Duration elapsed = now - start_;
    if (elapsed >= 1s || (elapsed >= 250ms && (count_ >= 16 || hz_ == 0))) {
      hz_ = static_cast<float>(count_) / seconds_of(elapsed);
      start_ = now;
      count_ = 0;
    }
  }
  last_ = now;
}

float detail::RateMeter::hz(Instant now) const {
  if (hz_ == 0) return 0;
  const float silence = seconds_of(now - last_);
  // The rate falls once the silence is longer than both a second and two intervals.
  return silence > 1 && silence * hz_ > 2 ? 1 / silence : hz_;
}

float Stream::requested_hz(Instant now) const {
  return follows_samples() ? samples_.hz(now) : 1 / seconds_of(settings_.interval);
}

StreamStatistics Stream::statistics(Instant now) const {
  const float hz = requested_hz(now);
  return {.requested_hz = hz,
          .achieved_hz = sent_.hz(now),
          .jitter = jitter_,
          .multiplier = multiplier_,
          .slowdown = hz == 0 ? Duration::zero() : duration_of((1 / multiplier_ - 1) / hz),
          .frames = frames_};
}

}  // namespace mavloom::schedule
