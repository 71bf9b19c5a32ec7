#include "analysis/math/series.hpp"

#include <algorithm>
#include <memory>

namespace mavloom::analysis {

namespace {

Points at_rows(const Points& points, std::span<const std::size_t> rows) {
  const auto kept = [&](const auto& column) {
    std::vector<double> numbers(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) numbers[i] = column[rows[i]];
    return numbers;
  };
  PointIndex index{kept(points.times()), PackedColumn::pack(kept(points.offsets())),
                   PackedColumn::pack(kept(points.lengths()))};
  return {std::make_shared<const PointIndex>(std::move(index)),
          PackedColumn::pack(kept(points.values()), points.values().scale())};
}

}  // namespace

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

double lowest_of(const Points& points) {
  double lowest = unknown_value;
  for (std::size_t i = 0; i < points.size(); ++i) lowest = std::fmin(lowest, points.value(i));
  return lowest;
}

double mean_in(const Points& points, Span span) {
  return MovingMean(within(points, span)).over(span);
}

double scatter_of(const Points& points) {
  const double mean = mean_in(points, {-forever, forever});
  const Points squares = transformed(
      points, [&](const Reading& each) { return (each.value - mean) * (each.value - mean); });
  return std::sqrt(mean_in(squares, {-forever, forever}));
}

Points thinned(const Points& points, double interval_s) {
  std::vector<std::size_t> rows;
  const std::span<const double> times = points.times();
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (rows.empty() || times[i] >= times[rows.back()] + interval_s) rows.push_back(i);
  }
  return rows.size() == points.size() ? points : at_rows(points, rows);
}

Points integrated(const Points& points, double max_gap_s) {
  double sum = 0;
  return transformed(points, [&](const Reading& each) {
    if (!is_known(each.value)) return unknown_value;
    const double interval = each.index == 0 ? 0 : each.time - points.time(each.index - 1);
    if (interval <= max_gap_s) sum += each.value * interval;
    return sum;
  });
}

Points selected(const Points& points, const std::vector<bool>& keeps) {
  std::vector<std::size_t> rows;
  const auto first = std::find(keeps.begin(), keeps.end(), true);
  const auto end = std::find(first, keeps.end(), false);
  if (std::find(end, keeps.end(), true) == keeps.end())
    return points.slice(static_cast<std::size_t>(first - keeps.begin()),
                        static_cast<std::size_t>(end - keeps.begin()));
  for (std::size_t i = 0; i < keeps.size(); ++i) {
    if (keeps[i]) rows.push_back(i);
  }
  return at_rows(points, rows);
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

bool has_dropout(const Points& points, Span span) {
  constexpr double min_factor = 3;
  const std::span<const double> times = within(points, span).times();
  const double longest_usual =
      std::max(min_factor * span.length() / static_cast<double>(times.size()), 1.0);
  return std::ranges::adjacent_find(times, [&](double first, double second) {
           return second - first >= longest_usual;
         }) != times.end();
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

double total_length(std::span<const Span> spans) {
  double total = 0;
  for (const Span& span : spans) total += span.length();
  return total;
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
