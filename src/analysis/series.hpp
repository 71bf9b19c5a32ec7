#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "mavloom/analysis/report.hpp"

// Arithmetic on points in time order. NaN stands for "not known" throughout.

namespace mavloom::analysis {

using Point = Signal::Point;
using Points = std::span<const Point>;

inline constexpr double unknown_value = std::numeric_limits<double>::quiet_NaN();
inline constexpr double forever = std::numeric_limits<double>::infinity();
inline constexpr double degrees_per_radian = 57.29577951308232;

inline bool is_known(double value) { return !std::isnan(value); }

Points within(Points points, Span span);

/// Of the known values.
double median_of(Points points);
double highest_of(Points points);

/// The first or last point whose value passes `test`, or null.
template <class Test>
const Point* first_where(Points points, Test test) {
  for (const Point& point : points) {
    if (test(point.value)) return &point;
  }
  return nullptr;
}

template <class Test>
const Point* last_where(Points points, Test test) {
  for (std::size_t i = points.size(); i-- > 0;) {
    if (test(points[i].value)) return &points[i];
  }
  return nullptr;
}

/// The longest time in `span` without a known value.
double longest_gap(Points points, Span span);

/// Reads a signal at the times of another, which must not go back.
class Companion {
 public:
  Companion(Points points, double max_distance) : points_(points), max_distance_(max_distance) {}

  /// Null if none is within the distance.
  const Point* nearest(double time);
  double at(double time) {
    const Point* point = nearest(time);
    return point == nullptr ? unknown_value : point->value;
  }

 private:
  Points points_;
  double max_distance_;
  std::size_t index_ = 0;
};

/// The mean of the known values in a window that only moves forward.
class MovingMean {
 public:
  explicit MovingMean(Points points) : points_(points) {}
  double over(Span window);

 private:
  Points points_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t count_ = 0;
  double sum_ = 0;
};

/// Spans are in time order, and apart.
bool any_holds(std::span<const Span> spans, double time);
void append_merged(std::vector<Span>& spans, Span span, double max_lapse = 0);
std::vector<Span> complement(std::span<const Span> spans, Span whole);

}  // namespace mavloom::analysis
