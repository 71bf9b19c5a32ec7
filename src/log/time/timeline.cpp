#include "log/time/timeline.hpp"

namespace mavloom::log {

bool is_wrap(std::int64_t before_us, std::int64_t after_us) {
  const auto wraps_at = [&](std::int64_t period_us) {
    return before_us < period_us && after_us + period_us - before_us < 60 * second_us;
  };
  return wraps_at(counter_range) || wraps_at(counter_range * 1000);
}

void Timeline::expect_start(std::int64_t time_us) {
  if (started_) {
    ++epoch_;
    cause_ = EpochCause::reboot;
  }
  started_ = false;
  expected_start_us_ = time_us;
}

bool Timeline::is_borne_out(std::int64_t time_us, std::span<const std::int64_t> upcoming) const {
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

TimeOrigin Timeline::jump(std::int64_t time_us, std::span<const std::int64_t> upcoming) {
  if (!is_borne_out(time_us, upcoming)) return TimeOrigin::stray;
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

void OnboardClock::lend(Record& record) const {
  if (const auto now_us = timeline.now_us()) return stamp(record, *now_us, TimeOrigin::borrowed);
  stamp(record, 0, TimeOrigin::none);
  record.time_us = record.boot_us = record.utc_us = std::nullopt;
}

void OnboardClock::learn_utc(Record& record, std::int64_t utc_us) {
  const bool is_date = utc_us >= min_unix_us && utc_us < 4 * min_unix_us;
  if (!is_date || !record.boot_us || record.is_doubtful ||
      record.time_origin == TimeOrigin::stray) {
    return;
  }
  utc_epoch_ = record.epoch;
  utc_minus_boot_us_ = utc_us - *record.boot_us;
  record.utc_us = utc_us;
}

}  // namespace mavloom::log
