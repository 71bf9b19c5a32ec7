#include "log/time/epochs.hpp"

#include "mavloom/log/elapsed_time.hpp"

namespace mavloom::log {

bool is_wrap(std::int64_t before_us, std::int64_t after_us) {
  constexpr std::int64_t max_silence_us = 60 * second_us;
  const auto wraps_at = [&](std::int64_t period_us) {
    return before_us < period_us && after_us + period_us - before_us < max_silence_us;
  };
  return wraps_at(counter_range) || wraps_at(counter_range * 1000);
}

void EpochTracker::expect_start(std::int64_t time_us) {
  if (started_) {
    ++epoch_;
    cause_ = EpochCause::reboot;
  }
  started_ = false;
  expected_start_us_ = time_us;
}

bool EpochTracker::is_confirmed(std::int64_t time_us,
                                std::span<const std::int64_t> upcoming) const {
  const auto count_between = [&](std::int64_t from_us, std::int64_t to_us) {
    return std::ranges::count_if(
        upcoming, [&](std::int64_t next) { return next >= from_us && next < to_us; });
  };
  const std::int64_t slack_us = rules_.max_back_us / 2;
  const auto agreeing = count_between(time_us - slack_us, INT64_MAX);
  if (!started_) {
    const std::int64_t stale_before_us = expected_start_us_ - rules_.max_back_us;
    if (time_us < stale_before_us && count_between(stale_before_us, INT64_MAX) > 0) return false;
    return agreeing > 0 || upcoming.empty() || time_us - expected_start_us_ < slack_us;
  }
  if (time_us < now_us_) {
    const std::int64_t resumed_us = now_us_ - slack_us;
    return count_between(time_us - slack_us, resumed_us) > 0 &&
           count_between(resumed_us, now_us_ + hour_us) == 0;
  }
  if (agreeing == 0 && time_us - now_us_ > hour_us) return false;
  return agreeing >= count_between(now_us_ - slack_us, time_us - slack_us);
}

TimeOrigin EpochTracker::jump(std::int64_t time_us, std::span<const std::int64_t> upcoming) {
  if (!is_confirmed(time_us, upcoming)) return TimeOrigin::stray;
  if (started_ && time_us < now_us_) {
    ++epoch_;
    cause_ = is_wrap(now_us_, time_us) ? EpochCause::wrap : rules_.cause_of_step_back;
  } else if (started_ && time_us - now_us_ > rules_.max_forward_us) {
    ++epoch_;
    cause_ = EpochCause::clock_step;
  }
  started_ = true;
  now_us_ = time_us;
  return TimeOrigin::own;
}

bool is_unix_time(std::int64_t time_us) { return time_us >= min_unix_us; }

void ElapsedTime::advance(const Record& record) {
  if (record.time_origin != TimeOrigin::own) return;
  const std::int64_t time_us = *record.time_us;
  const std::int64_t advance_us = time_us - latest_us_.value_or(0);
  if (!latest_us_ || is_step(record, advance_us, record.epoch != epoch_)) {
    start_us_ += advance_us;
    latest_us_ = time_us;
  }
  latest_us_ = std::max(*latest_us_, time_us);
  epoch_ = record.epoch;
}

std::int64_t ElapsedTime::of(const Record& record) const {
  if (!latest_us_) return 0;
  const bool is_own = record.time_origin == TimeOrigin::own;
  return std::max<std::int64_t>((is_own ? *record.time_us : *latest_us_) - start_us_, 0);
}

}  // namespace mavloom::log
