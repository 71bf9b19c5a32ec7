#include "analysis/series.hpp"

#include <algorithm>

namespace mavloom::analysis {

Points within(Points points, Span span) {
  const auto begin = std::ranges::lower_bound(points, span.begin, {}, &Point::time);
  return {begin, std::ranges::upper_bound(begin, points.end(), span.end, {}, &Point::time)};
}

double median_of(Points points) {
  std::vector<double> values;
  for (const Point& point : points) {
    if (is_known(point.value)) values.push_back(point.value);
  }
  if (values.empty()) return unknown_value;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

double highest_of(Points points) {
  double highest = unknown_value;
  for (const Point& point : points) highest = std::fmax(highest, point.value);
  return highest;
}

double longest_gap(Points points, Span span) {
  double longest = 0;
  double last = span.begin;
  for (const Point& point : within(points, span)) {
    if (!is_known(point.value)) continue;
    longest = std::max(longest, point.time - last);
    last = point.time;
  }
  return std::max(longest, span.end - last);
}

const Point* Companion::nearest(double time) {
  if (points_.empty()) return nullptr;
  while (index_ + 1 < points_.size() && points_[index_ + 1].time <= time) ++index_;
  const Point* point = &points_[index_];
  if (index_ + 1 < points_.size() && point[1].time - time < time - point->time) ++point;
  return std::abs(point->time - time) <= max_distance_ ? point : nullptr;
}

double MovingMean::over(Span window) {
  for (; end_ < points_.size() && points_[end_].time <= window.end; ++end_) {
    if (!is_known(points_[end_].value)) continue;
    sum_ += points_[end_].value;
    ++count_;
  }
  for (; begin_ < end_ && points_[begin_].time < window.begin; ++begin_) {
    if (!is_known(points_[begin_].value)) continue;
    sum_ -= points_[begin_].value;
    --count_;
  }
  return count_ == 0 ? unknown_value : sum_ / static_cast<double>(count_);
}

bool any_holds(std::span<const Span> spans, double time) {
  const auto found = std::ranges::lower_bound(spans, time, {}, &Span::end);
  return found != spans.end() && found->begin <= time;
}

void append_merged(std::vector<Span>& spans, Span span, double max_lapse) {
  if (spans.empty() || span.begin > spans.back().end + max_lapse) {
    spans.push_back(span);
  } else {
    spans.back().end = std::max(spans.back().end, span.end);
  }
}

std::vector<Span> complement(std::span<const Span> spans, Span whole) {
  std::vector<Span> rest;
  double from = whole.begin;
  for (const Span& span : spans) {
    const double to = std::min(span.begin, whole.end);
    if (to > from) rest.push_back({from, to});
    from = std::max(from, span.end);
  }
  if (whole.end > from) rest.push_back({from, whole.end});
  return rest;
}

}  // namespace mavloom::analysis
