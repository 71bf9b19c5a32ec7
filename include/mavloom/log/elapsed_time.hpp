#pragma once

#include <cstdint>
#include <optional>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

/// Tells whether a time on a log's own clock counts from 1970, and not from boot.
bool is_unix_time(std::int64_t time_us);

/// How far into its log each record lies. The count runs on across reboots and steps of the log's
/// clock, as the duration in a `Summary` does.
class ElapsedTime {
 public:
  /// Call this with every record of one pass, in order.
  void advance(const Record& record);

  /// Microseconds into the log of the record last given to `advance`. A record before the first
  /// time is at 0. One whose time is stray or borrowed takes the latest sound time.
  std::int64_t of(const Record& record) const;

 private:
  std::optional<std::int64_t> latest_us_;
  std::int64_t start_us_ = 0;  // When the log would have begun, on the clock as it now runs.
  std::uint32_t epoch_ = 0;
};

}  // namespace mavloom::log
