#pragma once

#include <chrono>

namespace mavloom {

using Duration = std::chrono::nanoseconds;

/// Monotonic time, for intervals and deadlines. Protocols are handed it and never read a clock.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// Calendar time, for signatures and logs. It can step, so it never measures an interval.
using WallTime = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;

/// The deadline of something that has nothing to do.
inline constexpr Instant never = Instant::max();

/// `time + wait`, or `never` for a wait as long as `Duration::max()`.
constexpr Instant later(Instant time, Duration wait) {
  return wait > Duration::zero() && time > never - wait ? never : time + wait;
}

constexpr double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// `seconds` must be finite, and within 290 years.
constexpr Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace mavloom
