#include "log/time/stamp_check.hpp"

#include <algorithm>
#include <utility>

namespace mavloom::log {

void StampCheck::add_mark(std::uint64_t offset, std::int64_t time_us, std::uint32_t epoch) {
  offsets_.push_back(offset);
  times_us_.push_back(static_cast<std::uint64_t>(time_us));
  epochs_.push_back(epoch);
  are_lone_.push_back(true);
  last_mark_us_ = time_us;
  last_epoch_ = epoch;
}

// An outlier is a lone stamp far ahead of, or far behind, the marks on both sides of it.
bool StampCheck::is_outlier(std::size_t mark) const {
  if (!are_lone_[mark]) return false;
  bool is_ahead = true;
  bool is_behind = true;
  for (const std::size_t other : {mark - 1, mark + 1}) {
    if (other >= offsets_.size() || epochs_[other] != epochs_[mark]) continue;
    is_ahead = is_ahead && time_of(mark) > time_of(other) + max_lone_jump_us;
    is_behind = is_behind && time_of(mark) < time_of(other) - max_lone_jump_us;
  }
  return is_ahead != is_behind && !keeps_slow_pace(mark);
}

// On a high-latency link every stamp is lone, so the first and the last look like outliers. They
// are sound if they are about as far from their neighbour as that is from the next.
bool StampCheck::keeps_slow_pace(std::size_t mark) const {
  if (offsets_.size() < 3 || (mark != 0 && mark + 1 != offsets_.size())) return false;
  const std::size_t first = mark == 0 ? 0 : mark - 2;
  const std::int64_t first_us = time_of(first + 1) - time_of(first);
  const std::int64_t next_us = time_of(first + 2) - time_of(first + 1);
  return are_lone_[first] && are_lone_[first + 1] && are_lone_[first + 2] &&
         std::max(first_us, next_us) < 2 * std::min(first_us, next_us);
}

void StampCheck::finish() {
  for (auto* numbers : {&offsets_, &times_us_, &epochs_}) numbers->finish();
  for (std::size_t i = 0; i < offsets_.size(); ++i) {
    if (!is_outlier(i)) continue;
    const std::uint64_t end = i + 1 < offsets_.size() ? offsets_[i + 1] : UINT64_MAX;
    doubtful_.push_back({offsets_[i], end - offsets_[i]});
  }
  epochs_ = {};
  are_lone_ = std::vector<bool>();
  if (!doubtful_.empty()) drop_doubtful_marks();
}

void StampCheck::drop_doubtful_marks() {
  const base::CompactIntegers offsets = std::exchange(offsets_, {});
  const base::CompactIntegers times_us = std::exchange(times_us_, {});
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (std::ranges::binary_search(doubtful_, offsets[i], {}, &ByteRange::offset)) continue;
    offsets_.push_back(offsets[i]);
    times_us_.push_back(times_us[i]);
  }
  offsets_.finish();
  times_us_.finish();
}

// The mark before the last counts too: after a pause, a logger writes what was said during it.
bool StampCheck::fits_marks_around(std::int64_t time_us, std::size_t next_mark) const {
  const auto mark_us = [&](std::size_t back) {
    return time_of(std::min(next_mark - std::min(back, next_mark), offsets_.size() - 1));
  };
  const auto [low, high] = std::minmax({mark_us(2), mark_us(1), mark_us(0)});
  return time_us >= low - max_stamp_error_us && time_us <= high + max_stamp_error_us;
}

bool StampCheck::is_doubtful(std::uint64_t offset) const {
  const auto later = std::ranges::upper_bound(doubtful_, offset, {}, &ByteRange::offset);
  return later != doubtful_.begin() && offset < later[-1].end();
}

void StampCheck::narrow(ByteRange range, std::int64_t& first_us, std::int64_t& last_us) const {
  const std::size_t first = offsets_.count_below(range.offset);
  const std::size_t end = offsets_.count_below(range.end());
  if (first == end) return;
  first_us = time_of(first);
  if (last_us >= time_of(end - 1) + mark_spacing_us) last_us = time_of(end - 1);
}

}  // namespace mavloom::log
