#pragma once

#include <cstdint>

#include "log/time/timeline.hpp"

namespace mavloom::log {

/// Whether the log's own clock jumped, by `advance_us`, to this record. A tlog's clock is the
/// receiver's, and runs on when a sender reboots.
inline bool is_step(const Record& record, std::int64_t advance_us, bool is_new_epoch) {
  if (!record.source) return is_new_epoch;
  return advance_us < -Timeline::reception.max_back_us ||
         advance_us > Timeline::reception.max_forward_us;
}

}  // namespace mavloom::log
