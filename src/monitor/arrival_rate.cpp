// The totals are saved in a mark about once a second. A rate is the difference between the latest
// totals and a mark that is between 1 and 3.5 s older, or the nearest to that for a slow stream.

#include "monitor/arrival_rate.hpp"

#include <algorithm>
#include <cmath>

namespace mavloom::monitor {
namespace {

constexpr Duration mark_spacing = std::chrono::milliseconds(900);
constexpr Duration longest_window = std::chrono::milliseconds(3500);
// A stream has stopped when two frames in a row are missing, and a second has passed.
constexpr double stale_intervals = 2.5;
constexpr Duration stale_without_rate = std::chrono::seconds(3);

}  // namespace

void ArrivalRate::add(std::size_t bytes, Instant now) {
  if (latest_.count == 0) first_ = now;
  // The mark takes the totals before this frame, so that it falls at the end of a radio's burst.
  if (mark_count_ != 0 && now >= next_mark_) {
    if (latest_.count != marks_[0].count) {
      std::shift_right(marks_.begin(), marks_.end(), 1);
      marks_[0] = latest_;
      mark_count_ = std::min(mark_count_ + 1, marks_.size());
    }
    next_mark_ = now + mark_spacing;
  }
  const double interval = mark_count_ == 0 ? 0 : to_seconds(now - latest_.time);
  latest_ = {now, latest_.count + 1, latest_.bytes + bytes,
             latest_.squared_intervals + interval * interval};
  if (mark_count_ == 0) {
    marks_[mark_count_++] = latest_;
    next_mark_ = now + mark_spacing;
  }
}

const ArrivalRate::Mark& ArrivalRate::window_start() const {
  std::size_t i = 0;
  while (i + 1 < mark_count_ && (latest_.time - marks_[i].time < shortest_measurement ||
                                 latest_.time - marks_[i + 1].time <= longest_window)) {
    ++i;
  }
  return marks_[i];
}

std::optional<double> ArrivalRate::mean_hz() const {
  if (latest_.time - first_ < shortest_measurement) return std::nullopt;
  return static_cast<double>(latest_.count - 1) / to_seconds(latest_.time - first_);
}

ArrivalRate::Reading ArrivalRate::read(Instant now) const {
  static constexpr Reading stopped{.hz = 0.0, .bytes_per_s = 0.0, .is_stale = true};
  const Mark& start = mark_count_ == 0 ? latest_ : window_start();
  const auto frames = static_cast<double>(latest_.count - start.count);
  if (frames == 0) return now - latest_.time > stale_without_rate ? stopped : Reading{};

  const double age = to_seconds(now - latest_.time);
  const double span = to_seconds(latest_.time - start.time);
  const double interval = span / frames;
  if (age > std::max(to_seconds(shortest_measurement), stale_intervals * interval)) return stopped;
  if (now - start.time < shortest_measurement) return {};

  // The time by which the next frame is overdue counts too, so the rate falls when a stream stops.
  const double seconds = span + std::max(0.0, age - interval);
  Reading reading{frames / seconds, static_cast<double>(latest_.bytes - start.bytes) / seconds};
  if (frames >= 2) {
    const double mean_square = (latest_.squared_intervals - start.squared_intervals) / frames;
    reading.jitter = from_seconds(std::sqrt(std::max(0.0, mean_square - interval * interval)));
  }
  return reading;
}

}  // namespace mavloom::monitor
