#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "mavloom/analysis/report.hpp"

// Arithmetic on points in time order. Times are in seconds, and NaN stands for "not known".

namespace mavloom::analysis {

inline constexpr double unknown_value = std::numeric_limits<double>::quiet_NaN();
inline constexpr double forever = std::numeric_limits<double>::infinity();
inline constexpr double degrees_per_radian = 57.29577951308232;
inline constexpr double degrees_per_turn = 360;
inline constexpr double percent = 100;
inline constexpr double microseconds_per_second = 1e6;
inline constexpr double gravity_m_s2 = 9.80665;

/// Two times that are closer than this differ only by rounding.
inline constexpr double time_rounding_s = 1e-6;

inline bool is_known(double value) { return !std::isnan(value); }

/// Unlike `==`, this tells 0 from -0, and takes two unknown values to be the same.
inline bool is_identical(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (!is_known(a) && !is_known(b));
}

/// Zero for a known value. An unknown one stays unknown, so that a gap cannot pass for health.
inline double zero_if_known(double value) { return value * 0; }

/// A point without its byte range. `index` is its place in the points that it was taken from.
struct Reading {
  std::size_t index = 0;
  double time = 0;
  double value = 0;
};

[[gnu::always_inline]] inline Reading reading_at(const Points& points, std::size_t index) {
  return {index, points.time(index), points.value(index)};
}

/// The number of points before `time`, which is the index of the first one at or after it.
std::size_t count_before(const Points& points, double time);

/// The points in `span`, both ends included. They share the storage of `points`.
Points within(const Points& points, Span span);

/// These leave out unknown values, and are unknown if no other is left.
double median_of(const Points& points);
double highest_of(const Points& points);
double lowest_of(const Points& points);
double mean_in(const Points& points, Span span);
/// The standard deviation.
double scatter_of(const Points& points);
inline double range_of(const Points& points) { return highest_of(points) - lowest_of(points); }

/// The first point of every `interval_s`.
Points thinned(const Points& points, double interval_s);

/// The sum of the values over time, from the first point on. A gap of more than `max_gap_s` adds
/// nothing.
Points integrated(const Points& points, double max_gap_s);

/// The first or last point whose value passes `test`.
template <class Test>
std::optional<Reading> first_where(const Points& points, Test test) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (test(points.value(i))) return reading_at(points, i);
  }
  return std::nullopt;
}

template <class Test>
std::optional<Reading> last_where(const Points& points, Test test) {
  for (std::size_t i = points.size(); i-- > 0;) {
    if (test(points.value(i))) return reading_at(points, i);
  }
  return std::nullopt;
}

/// The records of `basis`, with the value that `compute` gives for each `Reading` in turn.
template <class Compute>
Points transformed(const Points& basis, Compute compute) {
  std::vector<double> values(basis.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = compute(reading_at(basis, i));
  return basis.with_values(PackedColumn::pack(std::move(values)));
}

/// The points whose flag in `keeps` is set. They get storage of their own only if they do not lie
/// side by side.
Points selected(const Points& points, const std::vector<bool>& keeps);

/// The points but for those whose `Reading` passes `test`.
template <class Test>
Points without(const Points& points, Test test) {
  std::vector<bool> keeps(points.size());
  for (std::size_t i = 0; i < keeps.size(); ++i) keeps[i] = !test(reading_at(points, i));
  return selected(points, keeps);
}

/// The longest time in `span` without a known value.
double longest_gap(const Points& points, Span span);

/// Whether the points in `span` have a gap of a second or more that is far longer than is usual for
/// them.
bool has_dropout(const Points& points, Span span);

/// Reads one signal at the times of another. The times that it is asked for must not go back.
class NearestSample {
 public:
  NearestSample(Points points, double max_distance_s)
      : points_(std::move(points)), max_distance_s_(max_distance_s) {}

  /// The index of the nearest point. Empty if none is within the distance.
  std::optional<std::size_t> index_at(double time) {
    const std::span<const double> times = points_.times();
    if (times.empty()) return std::nullopt;
    while (before_ + 1 < times.size() && times[before_ + 1] <= time) ++before_;
    if (times[before_] == time) return before_;
    const bool is_next_nearer =
        before_ + 1 < times.size() && times[before_ + 1] - time < time - times[before_];
    const std::size_t nearest = before_ + (is_next_nearer ? 1 : 0);
    if (std::abs(times[nearest] - time) <= max_distance_s_) return nearest;
    return std::nullopt;
  }

  /// The value of that point, or unknown.
  double at(double time) {
    const std::optional<std::size_t> index = index_at(time);
    return index ? points_.value(*index) : unknown_value;
  }

 private:
  Points points_;
  double max_distance_s_;
  std::size_t before_ = 0;
};

/// The mean of the known values in a window that only moves forward.
class MovingMean {
 public:
  explicit MovingMean(Points points) : points_(std::move(points)) {}
  double over(Span window);

 private:
  Points points_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t count_ = 0;
  double sum_ = 0;
};

/// These three work on spans that are in time order and do not overlap.
bool any_holds(std::span<const Span> spans, double time);
/// Extends the last span instead, if the new one begins within `max_lapse_s` of its end.
void append_merged(std::vector<Span>& spans, Span span, double max_lapse_s = 0);
/// The parts of `whole` that no span covers.
std::vector<Span> complement(std::span<const Span> spans, Span whole);

double total_length(std::span<const Span> spans);

}  // namespace mavloom::analysis
