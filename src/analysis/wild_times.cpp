#include "analysis/wild_times.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

constexpr std::int64_t mark_spacing_us = 100'000;
constexpr std::int64_t max_stamp_error_us = 1'000'000;
constexpr std::int64_t max_lone_jump_us = 2'000'000;

}  // namespace

void WildTimes::see(const log::Entry& entry) {
  const log::Record& record = entry.record;
  if (entry.kind != log::Entry::Kind::record || record.time_origin != log::TimeOrigin::own) return;
  const std::int64_t time_us = *record.time_us;
  const std::uint32_t epoch = record.source ? 0 : record.epoch;  // A tlog has one clock for all.
  if (!marks_.empty()) {
    Mark& last = marks_.back();
    if (epoch == last.epoch && time_us < last.time_us + mark_spacing_us &&
        time_us > last.time_us - max_lone_jump_us) {
      last.is_lone = false;
      return;
    }
  }
  marks_.push_back({record.offset, time_us, epoch});
}

bool WildTimes::is_wild(std::size_t mark) const {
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

void WildTimes::finish() {
  std::vector<Mark> sound;
  for (std::size_t i = 0; i < marks_.size(); ++i) {
    if (is_wild(i)) {
      const std::uint64_t end = i + 1 < marks_.size() ? marks_[i + 1].offset : UINT64_MAX;
      unconfirmed_.push_back({marks_[i].offset, end - marks_[i].offset});
    } else {
      sound.push_back(marks_[i]);
    }
  }
  marks_ = std::move(sound);
}

bool WildTimes::is_unconfirmed(std::uint64_t offset) const {
  const auto next = std::ranges::upper_bound(unconfirmed_, offset, {}, &log::ByteRange::offset);
  return next != unconfirmed_.begin() && offset < std::prev(next)->end();
}

// The mark before the last counts too: after a pause, a logger writes what was said during it.
bool WildTimes::fits(std::size_t next_mark, std::int64_t time_us) const {
  const std::int64_t earlier = time_before(next_mark == 0 ? 0 : next_mark - 1);
  const std::int64_t last = time_before(next_mark);
  if (time_us >= last && time_us <= last + max_stamp_error_us) return true;
  const std::int64_t next = time_before(std::min(next_mark + 1, marks_.size()));
  return time_us >= std::min({earlier, last, next}) - max_stamp_error_us &&
         time_us <= std::max({earlier, last, next}) + max_stamp_error_us;
}

std::int64_t WildTimes::time_before(std::size_t next_mark) const {
  return marks_[next_mark == 0 ? 0 : next_mark - 1].time_us;
}

std::vector<std::int64_t> WildTimes::mended(const log::Table& table, bool keeps_rows) const {
  std::vector<std::int64_t> times;
  const std::size_t count = marks_.size();
  std::size_t next = 0;
  for (std::size_t row = 0; count > 0 && row < table.rows(); ++row) {
    const std::uint64_t offset = table.offsets[row];
    const std::int64_t time_us = table.times_us[row];
    for (std::size_t stride = 64; stride > 0; stride /= 8) {
      while (next + stride <= count && marks_[next + stride - 1].offset <= offset) next += stride;
    }
    const bool is_lost = !unconfirmed_.empty() && is_unconfirmed(offset);
    if (!is_lost && (time_us == log::no_time || fits(next, time_us))) continue;
    if (times.empty()) times.assign(table.times_us.begin(), table.times_us.end());
    times[row] = keeps_rows && !is_lost ? time_before(next) : wild_time;
  }
  return times;
}

std::int64_t WildTimes::mended(std::uint64_t offset, std::int64_t time_us) const {
  if (marks_.empty()) return time_us;
  const auto next = static_cast<std::size_t>(
      std::ranges::upper_bound(marks_, offset, {}, &Mark::offset) - marks_.begin());
  return fits(next, time_us) ? time_us : time_before(next);
}

std::optional<std::int64_t> WildTimes::last_us() const {
  return marks_.empty() ? std::nullopt : std::optional(marks_.back().time_us);
}

}  // namespace mavloom::analysis
