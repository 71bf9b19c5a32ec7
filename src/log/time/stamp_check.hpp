#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "log/time/epochs.hpp"
#include "mavloom/log/sessions.hpp"

namespace mavloom::log {

/// Counts the `items` that lie at or before `offset`. The first `hint` of them are known to.
template <class Items>
std::size_t search_up_to(const Items& items, std::uint64_t offset, std::size_t hint) {
  std::size_t end = hint;
  for (std::size_t step = 1; end < items.size() && items[end].offset <= offset; step *= 4) {
    hint = end + 1;
    end = std::min(end + step, items.size());
  }
  if (hint == end) return hint;
  const std::span range = std::span(items).subspan(hint, end - hint);
  return hint +
         (std::ranges::upper_bound(range, offset, {}, &Items::value_type::offset) - range.begin());
}

/// Counts the `items` that lie at or before `offset`. It needs no search if `hint` is a little less
/// than the answer, as it is from one row of a table to the next.
template <class Items>
[[gnu::always_inline]] inline std::size_t count_up_to(const Items& items, std::uint64_t offset,
                                                      std::size_t hint) {
  constexpr std::size_t max_steps = 32;
  if (hint > 0 && items[hint - 1].offset > offset) hint = 0;
  const std::size_t far = hint + max_steps;
  if (far >= items.size() || items[far].offset <= offset) return search_up_to(items, offset, hint);
  while (items[hint].offset <= offset) ++hint;
  return hint;
}

/// Judges a stamp by its place in the file. No format protects its stamps with a checksum, but a
/// log is written in order. So this keeps a mark for each tenth of a second, and a stamp is sound
/// if it fits the marks around it.
class StampCheck {
 public:
  /// Takes each record whose time is its own.
  void see(const Record& record) {
    const std::uint32_t epoch = record.source ? 0 : record.epoch;  // A tlog has one clock for all.
    const std::int64_t time_us = *record.time_us;
    if (!marks_.empty() && epoch == marks_.back().epoch &&
        time_us < marks_.back().time_us + mark_spacing_us &&
        time_us > marks_.back().time_us - max_lone_jump_us) [[likely]] {
      marks_.back().is_lone = false;
    } else {
      marks_.push_back({record.offset, time_us, epoch});
    }
  }

  /// Call this after the last record, and before the functions below.
  void finish();

  /// Sets `log_us` and `basis`. `next_mark` is a hint, kept from one call to the next.
  [[gnu::always_inline]] RecordTime check(std::uint64_t offset, std::int64_t time_us,
                                          std::size_t& next_mark) const {
    using enum RecordTime::Basis;
    if (time_us == no_time) return {0, time_us, none};
    if (marks_.empty()) return {0, time_us, stamp};
    next_mark = count_up_to(marks_, offset, next_mark);
    const std::int64_t mark_us = marks_[next_mark == 0 ? 0 : next_mark - 1].time_us;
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
    return marks_.empty() ? std::nullopt : std::optional(marks_.back().time_us);
  }

 private:
  static constexpr std::int64_t mark_spacing_us = second_us / 10;
  static constexpr std::int64_t max_lone_jump_us = 2 * second_us;

  struct Mark {
    std::uint64_t offset = 0;
    std::int64_t time_us = 0;
    std::uint32_t epoch = 0;
    bool is_lone = true;  ///< No other record has such a time.
  };

  bool is_outlier(std::size_t mark) const;
  bool keeps_slow_pace(std::size_t mark) const;
  bool fits_marks_around(std::int64_t time_us, std::size_t next_mark) const;
  bool is_doubtful(std::uint64_t offset) const;

  std::vector<Mark> marks_;
  std::vector<ByteRange> doubtful_;  ///< Each is an outlier, with the records that borrow its time.
};

}  // namespace mavloom::log
