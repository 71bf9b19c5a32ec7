#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "log/time/epochs.hpp"
#include "mavloom/base/compact_integers.hpp"
#include "mavloom/log/sessions.hpp"

namespace mavloom::log {

/// Judges a stamp by its place in the file. No format protects its stamps with a checksum, but a
/// log is written in order. So this keeps a mark for each tenth of a second, and a stamp is sound
/// if it fits the marks around it.
class StampCheck {
 public:
  /// Takes each record whose time is its own.
  void see(const Record& record) {
    const std::uint32_t epoch = record.source ? 0 : record.epoch;  // A tlog has one clock for all.
    const std::int64_t time_us = *record.time_us;
    if (!offsets_.empty() && epoch == last_epoch_ && time_us < last_mark_us_ + mark_spacing_us &&
        time_us > last_mark_us_ - max_lone_jump_us) [[likely]] {
      are_lone_.back() = false;
    } else {
      add_mark(record.offset, time_us, epoch);
    }
  }

  /// Call this after the last record, and before the functions below.
  void finish();

  /// Sets `log_us` and `basis`. `next_mark` is a hint, kept from one call to the next.
  [[gnu::always_inline]] RecordTime check(std::uint64_t offset, std::int64_t time_us,
                                          std::size_t& next_mark) const {
    using enum RecordTime::Basis;
    if (time_us == no_time) return {0, time_us, none};
    if (offsets_.empty()) return {0, time_us, stamp};
    next_mark = offsets_.count_up_to(offset, next_mark);
    const std::int64_t mark_us = time_of(next_mark == 0 ? 0 : next_mark - 1);
    RecordTime time{0, time_us, stamp};
    if ((time_us < mark_us || time_us > mark_us + max_stamp_error_us) &&
        !fits_marks_around(time_us, next_mark)) {
      time = {0, mark_us, neighbours};
    }
    if (!doubtful_.empty() && is_doubtful(offset)) time.basis = doubtful;
    return time;
  }

  /// Narrows the first and last stamps of `range` to those that the marks confirm.
  void narrow(ByteRange range, std::int64_t& first_us, std::int64_t& last_us) const;

  std::optional<std::int64_t> last_us() const {
    return offsets_.empty() ? std::nullopt : std::optional(time_of(offsets_.size() - 1));
  }

 private:
  static constexpr std::int64_t mark_spacing_us = second_us / 10;
  static constexpr std::int64_t max_lone_jump_us = 2 * second_us;

  void add_mark(std::uint64_t offset, std::int64_t time_us, std::uint32_t epoch);
  std::int64_t time_of(std::size_t mark) const {
    return static_cast<std::int64_t>(times_us_[mark]);
  }
  void drop_doubtful_marks();
  bool is_outlier(std::size_t mark) const;
  bool keeps_slow_pace(std::size_t mark) const;
  bool fits_marks_around(std::int64_t time_us, std::size_t next_mark) const;
  bool is_doubtful(std::uint64_t offset) const;

  // These have one entry for each mark.
  base::CompactIntegers offsets_;
  base::CompactIntegers times_us_;
  // These two are dropped by `finish`.
  base::CompactIntegers epochs_;
  std::vector<bool> are_lone_;  // No other record has such a time.

  std::int64_t last_mark_us_ = 0;
  std::uint32_t last_epoch_ = 0;
  std::vector<ByteRange> doubtful_;  ///< Each is an outlier, with the records that borrow its time.
};

}  // namespace mavloom::log
