#include "log/time/stamp_check.hpp"

namespace mavloom::log {

// An outlier is a lone stamp far ahead of, or far behind, the marks on both sides of it.
bool StampCheck::is_outlier(std::size_t mark) const {
  const Mark& own = marks_[mark];
  bool is_ahead = true;
  bool is_behind = true;
  for (const std::size_t other : {mark - 1, mark + 1}) {
    if (other >= marks_.size() || marks_[other].epoch != own.epoch) continue;
    is_ahead = is_ahead && own.time_us > marks_[other].time_us + max_lone_jump_us;
    is_behind = is_behind && own.time_us < marks_[other].time_us - max_lone_jump_us;
  }
  return own.is_lone && is_ahead != is_behind && !keeps_slow_pace(mark);
}

// On a high-latency link every stamp is lone, so the first and the last look like outliers. They
// are sound if they are about as far from their neighbour as that is from the next.
bool StampCheck::keeps_slow_pace(std::size_t mark) const {
  if (marks_.size() < 3 || (mark != 0 && mark + 1 != marks_.size())) return false;
  const std::span three = std::span(marks_).subspan(mark == 0 ? 0 : mark - 2, 3);
  const std::int64_t first_us = three[1].time_us - three[0].time_us;
  const std::int64_t next_us = three[2].time_us - three[1].time_us;
  return std::ranges::all_of(three, &Mark::is_lone) &&
         std::max(first_us, next_us) < 2 * std::min(first_us, next_us);
}

void StampCheck::finish() {
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    const std::uint64_t end = i + 1 < marks_.size() ? marks_[i + 1].offset : UINT64_MAX;
    if (is_outlier(i)) doubtful_.push_back({marks_[i].offset, end - marks_[i].offset});
  }
  std::erase_if(marks_, [&](const Mark& mark) {
    return std::ranges::binary_search(doubtful_, mark.offset, {}, &ByteRange::offset);
  });
}

// The mark before the last counts too: after a pause, a logger writes what was said during it.
bool StampCheck::fits_marks_around(std::int64_t time_us, std::size_t next_mark) const {
  const auto mark_us = [&](std::size_t back) {
    return marks_[std::min(next_mark - std::min(back, next_mark), marks_.size() - 1)].time_us;
  };
  const auto [low, high] = std::minmax({mark_us(2), mark_us(1), mark_us(0)});
  return time_us >= low - max_stamp_error_us && time_us <= high + max_stamp_error_us;
}

bool StampCheck::is_doubtful(std::uint64_t offset) const {
  const std::size_t outliers = search_up_to(doubtful_, offset, 0);
  return outliers > 0 && offset < doubtful_[outliers - 1].end();
}

void StampCheck::narrow(ByteRange range, std::int64_t& first_us, std::int64_t& last_us) const {
  const auto first = std::ranges::lower_bound(marks_, range.offset, {}, &Mark::offset);
  const auto end = std::ranges::lower_bound(marks_, range.end(), {}, &Mark::offset);
  if (first == end) return;
  first_us = first->time_us;
  if (last_us >= end[-1].time_us + mark_spacing_us) last_us = end[-1].time_us;
}

}  // namespace mavloom::log
