#pragma once

#include <algorithm>

#include "mavloom/base/time.hpp"

namespace mavloom::schedule {

// These conversions use single precision, which a Cortex-M4 has in hardware.

inline float seconds_of(Duration time) { return static_cast<float>(time.count()) * 1e-9F; }

/// The result is limited to about 11 days, so that sums cannot overflow.
inline Duration duration_of(float seconds) {
  return Duration(static_cast<Duration::rep>(std::min(seconds, 1e6F) * 1e9F));
}

inline Duration time_to_send(std::size_t bytes, float bytes_per_s) {
  return duration_of(static_cast<float>(bytes) / bytes_per_s);
}

}  // namespace mavloom::schedule
