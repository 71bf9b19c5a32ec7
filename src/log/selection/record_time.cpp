#include "mavloom/log/record_time.hpp"

#include <algorithm>

#include "log/time/clock_step.hpp"

namespace mavloom::log {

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
