#include "log/timeline.hpp"

namespace mavloom::log {

bool is_wrap(std::int64_t before_us, std::int64_t after_us) {
  constexpr std::int64_t counter_range = std::int64_t{1} << 32U;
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

TimeOrigin Timeline::jump(std::int64_t time_us, std::span<const std::int64_t> upcoming) {
  const auto count_from = [&](std::int64_t least_us) {
    return static_cast<std::size_t>(std::count_if(
        upcoming.begin(), upcoming.end(), [&](std::int64_t next) { return next >= least_us; }));
  };
  std::optional<EpochCause> cause;
  if (started_ && time_us < now_us_) {
    const bool stays_back = !upcoming.empty() && count_from(now_us_ - rules_.max_back_us / 2) == 0;
    if (!stays_back) return TimeOrigin::stray;
    cause = is_wrap(now_us_, time_us) ? EpochCause::wrap : rules_.cause_of_step_back;
  } else {
    const bool is_step = started_ && time_us - now_us_ > rules_.max_forward_us;
    const bool is_unproven = started_ && upcoming.empty() && time_us - now_us_ > 3600 * second_us;
    const std::int64_t stale_before_us = expected_start_us_ - rules_.max_back_us;
    const bool is_stale = !started_ && time_us < stale_before_us && count_from(stale_before_us) > 0;
    // Two that go on from here are enough: a reboot may come just after them.
    const std::size_t witnesses = std::min<std::size_t>(upcoming.size(), 2);
    if (is_unproven || is_stale || count_from(time_us - rules_.max_back_us / 2) < witnesses) {
      return TimeOrigin::stray;
    }
    if (is_step) cause = EpochCause::clock_step;
  }
  if (cause) {
    ++epoch_;
    cause_ = *cause;
  }
  started_ = true;
  now_us_ = time_us;
  return TimeOrigin::own;
}

void OnboardClock::lend(Record& record) const {
  const auto now_us = timeline.now_us();
  stamp(record, now_us.value_or(0), now_us ? TimeOrigin::borrowed : TimeOrigin::none);
  if (!now_us) record.time_us = record.boot_us = record.utc_us = std::nullopt;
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
