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
  return own.is_lone && is_ahead != is_behind;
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

RecordTime StampCheck::check(std::uint64_t offset, std::int64_t time_us,
                             std::size_t& next_mark) const {
  using enum RecordTime::Basis;
  RecordTime time{0, time_us, time_us == no_time ? none : stamp};
  if (marks_.empty() || time_us == no_time) return time;
  next_mark = count_up_to(marks_, offset, next_mark);
  const auto mark_us = [&](std::size_t back) {
    return marks_[std::min(next_mark - std::min(back, next_mark), marks_.size() - 1)].time_us;
  };
  if (time_us < mark_us(1) || time_us > mark_us(1) + max_stamp_error_us) {
    // The mark before the last counts too: after a pause, a logger writes what was said during it.
    const auto [low, high] = std::minmax({mark_us(2), mark_us(1), mark_us(0)});
    if (time_us < low - max_stamp_error_us || time_us > high + max_stamp_error_us)
      time = {0, mark_us(1), neighbours};
  }
  const std::size_t outliers = doubtful_.empty() ? 0 : count_up_to(doubtful_, offset, 0);
  if (outliers > 0 && offset < doubtful_[outliers - 1].end()) time.basis = doubtful;
  return time;
}

void StampCheck::narrow(ByteRange range, std::int64_t& first_us, std::int64_t& last_us) const {
  const auto first = std::ranges::lower_bound(marks_, range.offset, {}, &Mark::offset);
  const auto end = std::ranges::lower_bound(marks_, range.end(), {}, &Mark::offset);
  if (first == end) return;
  first_us = first->time_us;
  if (last_us >= end[-1].time_us + mark_spacing_us) last_us = end[-1].time_us;
}

}  // namespace mavloom::log
