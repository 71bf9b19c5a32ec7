#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "mavloom/log/record.hpp"

namespace mavloom::log {

inline constexpr std::int64_t second_us = 1'000'000;
inline constexpr std::int64_t hour_us = 3600 * second_us;

/// A time above this counts from 1970, not from boot. It is a moment in 2001.
inline constexpr std::int64_t min_unix_us = 1'000'000'000 * second_us;

/// This stands in for an empty optional where speed counts.
inline constexpr std::int64_t untimed = -1;

/// Corrupted times are cut down to where no arithmetic on them overflows.
inline std::int64_t bounded_time(std::uint64_t ticks, std::int64_t microseconds_per_tick = 1) {
  return static_cast<std::int64_t>(std::min(ticks, std::uint64_t{1} << 52U) *
                                   static_cast<std::uint64_t>(microseconds_per_tick));
}

/// A look ahead for stamps passes over this many bytes of damage, since a corrupted stamp often has
/// more damage after it.
inline constexpr std::size_t max_damage_peeked = 1024;

/// A stamp may be this far from those around it in the file, and still be sound.
inline constexpr std::int64_t max_stamp_error_us = second_us;

/// A 32-bit counter runs over after this many ticks.
inline constexpr std::int64_t counter_range = std::int64_t{1} << 32U;

/// A copy of a frame may come this late by a second link.
inline constexpr std::int64_t max_boot_drop_us = 10 * second_us;

/// Tells whether a sender's time since boot has dropped so far that the sender must have rebooted.
/// Soon after a boot, a smaller drop is enough.
inline bool is_restart(std::int64_t before_us, std::int64_t after_us) {
  const std::int64_t drop_us = before_us - after_us;
  return drop_us > max_boot_drop_us || drop_us > std::max(after_us, max_boot_drop_us / 2);
}

/// Tells whether a 32-bit counter of milliseconds or microseconds has run over between these times.
bool is_wrap(std::int64_t before_us, std::int64_t after_us);

/// The latest time on a clock, with the range around it in which a time is no jump.
class RunningTime {
 public:
  /// The range reaches half as far ahead as back.
  RunningTime(std::int64_t max_back_us, std::int64_t now_us)
      : now_us_(now_us), max_back_us_(max_back_us), range_us_(max_back_us + max_back_us / 2) {}

  std::int64_t now_us() const { return now_us_; }
  bool is_near(std::int64_t time_us) const {
    return static_cast<std::uint64_t>(time_us - now_us_ + max_back_us_) <= range_us_;
  }
  void advance(std::int64_t time_us) { now_us_ = std::max(now_us_, time_us); }

 private:
  std::int64_t now_us_;
  std::int64_t max_back_us_;
  std::uint64_t range_us_;
};

/// Follows a log's own clock, and starts a new epoch where it jumps. A jump is believed only if the
/// stamps after it agree, so one stale or corrupted record starts no epoch.
class EpochTracker {
 public:
  struct Rules {
    std::int64_t max_back_us;
    std::int64_t max_forward_us;
    EpochCause cause_of_step_back;
  };
  static constexpr Rules onboard{second_us, 365 * 24 * hour_us, EpochCause::reboot};
  static constexpr Rules reception{2 * second_us, hour_us, EpochCause::clock_step};

  explicit EpochTracker(Rules rules) : rules_(rules) {}

  bool is_near(std::int64_t time_us) const { return started_ && running().is_near(time_us); }

  /// A loop over many near times keeps this copy in registers, and gives its last time to
  /// `advance_near`. The tracker must have a time.
  RunningTime running() const { return {rules_.max_back_us, now_us_}; }

  /// Takes a record's time. `peek` fills a span with the times after it, and returns their number.
  template <class Peek>
  TimeOrigin advance(std::int64_t time_us, Peek peek) {
    if (!is_near(time_us)) [[unlikely]]
      return look_ahead(time_us, peek);
    advance_near(time_us);
    return TimeOrigin::own;
  }

  /// The same, for a time that passes `is_near`.
  void advance_near(std::int64_t time_us) { now_us_ = std::max(now_us_, time_us); }

  /// The log says that its records begin here, so that much older ones are stale.
  void expect_start(std::int64_t time_us);

  std::optional<std::int64_t> now_us() const {
    return started_ ? std::optional(now_us_) : std::nullopt;
  }
  std::uint32_t epoch() const { return epoch_; }
  EpochCause cause() const { return cause_; }

 private:
  static constexpr std::size_t stamps_to_confirm = 16;

  template <class Peek>
  [[gnu::noinline]] TimeOrigin look_ahead(std::int64_t time_us, Peek peek) {
    std::array<std::int64_t, stamps_to_confirm> upcoming;
    return jump(time_us, std::span(upcoming).first(peek(std::span(upcoming))));
  }
  bool is_confirmed(std::int64_t time_us, std::span<const std::int64_t> upcoming) const;
  TimeOrigin jump(std::int64_t time_us, std::span<const std::int64_t> upcoming);

  Rules rules_;
  bool started_ = false;
  std::int64_t now_us_ = 0;
  std::int64_t expected_start_us_ = 0;
  std::uint32_t epoch_ = 0;
  EpochCause cause_ = EpochCause::start;
};

/// Tells whether the log's own clock jumped, by `advance_us`, to this record. A tlog's clock is the
/// receiver's, and runs on when a sender reboots.
inline bool is_step(const Record& record, std::int64_t advance_us, bool is_new_epoch) {
  if (!record.source) return is_new_epoch;
  return advance_us < -EpochTracker::reception.max_back_us ||
         advance_us > EpochTracker::reception.max_forward_us;
}

}  // namespace mavloom::log
