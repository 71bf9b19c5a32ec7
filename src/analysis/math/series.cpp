#include "analysis/math/series.hpp"

#include <algorithm>
#include <memory>

namespace mavloom::analysis {

std::size_t count_before(const Points& points, double time) {
  const std::span<const double> times = points.times();
  return static_cast<std::size_t>(std::ranges::lower_bound(times, time) - times.begin());
}

Points within(const Points& points, Span span) {
  const std::size_t begin = count_before(points, span.begin);
  const std::span<const double> rest = points.times().subspan(begin);
  const auto count = std::ranges::upper_bound(rest, span.end) - rest.begin();
  return points.slice(begin, begin + static_cast<std::size_t>(count));
}

double median_of(const Points& points) {
  std::vector<double> values;
  values.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (const double value = points.value(i); is_known(value)) values.push_back(value);
  }
  if (values.empty()) return unknown_value;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

double highest_of(const Points& points) {
  double highest = unknown_value;
  for (std::size_t i = 0; i < points.size(); ++i) highest = std::fmax(highest, points.value(i));
  return highest;
}

Points selected(const Points& points, const std::vector<bool>& keeps) {
  std::size_t begin = 0;
  std::size_t end = keeps.size();
  while (begin < end && !keeps[begin]) ++begin;
  while (begin < end && !keeps[end - 1]) --end;
  const auto count = static_cast<std::size_t>(std::count(keeps.begin(), keeps.end(), true));
  if (count == end - begin) return points.slice(begin, end);

  const auto kept = [&](const auto& column) {
    std::vector<double> numbers;
    numbers.reserve(count);
    for (std::size_t i = begin; i < end; ++i) {
      if (keeps[i]) numbers.push_back(column[i]);
    }
    return numbers;
  };
  PointIndex index{kept(points.times()), PackedColumn::pack(kept(points.offsets())),
                   PackedColumn::pack(kept(points.lengths()))};
  return {std::make_shared<const PointIndex>(std::move(index)),
          PackedColumn::pack(kept(points.values()), points.values().scale())};
}

double longest_gap(const Points& points, Span span) {
  double longest = 0;
  double last = span.begin;
  for (std::size_t i = count_before(points, span.begin);
       i < points.size() && points.time(i) <= span.end; ++i) {
    if (!is_known(points.value(i))) continue;
    longest = std::max(longest, points.time(i) - last);
    last = points.time(i);
  }
  return std::max(longest, span.end - last);
}

double MovingMean::over(Span window) {
  for (; end_ < points_.size() && points_.time(end_) <= window.end; ++end_) {
    const double value = points_.value(end_);
    if (!is_known(value)) continue;
    sum_ += value;
    ++count_;
  }
  for (; begin_ < end_ && points_.time(begin_) < window.begin; ++begin_) {
    const double value = points_.value(begin_);
    if (!is_known(value)) continue;
    sum_ -= value;
    --count_;
  }
  return count_ == 0 ? unknown_value : sum_ / static_cast<double>(count_);
}

bool any_holds(std::span<const Span> spans, double time) {
  const auto found = std::ranges::lower_bound(spans, time, {}, &Span::end);
  return found != spans.end() && found->begin <= time;
}

void append_merged(std::vector<Span>& spans, Span span, double max_lapse_s) {
  if (spans.empty() || span.begin > spans.back().end + max_lapse_s) {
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
