#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "mavloom/report/chart.hpp"
#include "report/point.hpp"

// The thinning of chart.hpp, for any `Records` that have `size`, `time`, `value` and `point`.

namespace mavloom::reports {

struct CurveRecords {
  Curve curve;

  std::size_t size() const { return curve.size(); }
  double time(std::size_t index) const { return curve[index].time; }
  double value(std::size_t index) const { return curve[index].value; }
  analysis::Point point(std::size_t index) const { return curve[index]; }
};

/// What a bucket keeps of a run of points. Runs can be merged in any order.
struct Extremes {
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  double longest_interval = 0;
  std::size_t first_lowest = none;
  std::size_t last_highest = none;
  std::size_t first_unreadable = none;
  std::size_t after_longest_interval = none;

  void merge(const Extremes& other) {
    if (other.low < low || (other.low == low && other.first_lowest < first_lowest)) {
      low = other.low;
      first_lowest = other.first_lowest;
    }
    if (other.high > high || (other.high == high && other.last_highest > last_highest)) {
      high = other.high;
      last_highest = other.last_highest;
    }
    if (other.longest_interval > longest_interval ||
        (other.longest_interval == longest_interval &&
         other.after_longest_interval < after_longest_interval)) {
      longest_interval = other.longest_interval;
      after_longest_interval = other.after_longest_interval;
    }
    first_unreadable = std::min(first_unreadable, other.first_unreadable);
  }
};

template <class Records>
Extremes scan_extremes(const Records& records, std::size_t begin, std::size_t end) {
  Extremes found;
  for (std::size_t i = begin; i < end; ++i) {
    const double interval = i == 0 ? 0 : records.time(i) - records.time(i - 1);
    if (interval > found.longest_interval) {
      found.longest_interval = interval;
      found.after_longest_interval = i;
    }
    const double value = records.value(i);
    if (!std::isfinite(value)) {
      found.first_unreadable = std::min(found.first_unreadable, i);
      continue;
    }
    if (value < found.low) {
      found.low = value;
      found.first_lowest = i;
    }
    if (value >= found.high) {
      found.high = value;
      found.last_highest = i;
    }
  }
  return found;
}

/// Two points that lie further apart than this many seconds are not joined by a line.
template <class Records>
double shortest_gap(const Records& records) {
  constexpr double min_gap_seconds = 0.25;
  constexpr double intervals_in_gap = 5;
  constexpr std::size_t intervals_sampled = 501;
  std::vector<double> intervals;
  for (std::size_t i = 1; i < records.size(); i += records.size() / intervals_sampled + 1)
    intervals.push_back(records.time(i) - records.time(i - 1));
  if (intervals.empty()) return min_gap_seconds;
  // Records often come in bursts, which makes the median too short, so this is the third quartile.
  const auto usual = intervals.begin() + (std::ssize(intervals) - 1) * 3 / 4;
  std::ranges::nth_element(intervals, usual);
  return std::max(min_gap_seconds, intervals_in_gap * *usual);
}

/// The first index from `begin` up to `end` whose time is not before `time`, or else `end`.
template <class Records>
std::size_t first_index_from(const Records& records, double time, std::size_t begin,
                             std::size_t end) {
  while (begin < end) {
    const std::size_t middle = begin + (end - begin) / 2;
    if (records.time(middle) < time) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// As `pick_points`. `extremes_in(begin, end)` gives the extremes of a run of the records.
template <class Records, class ExtremesIn>
std::vector<std::size_t> pick_records(const Records& records, std::span<const ChartWindow> windows,
                                      double gap, const ExtremesIn& extremes_in) {
  std::vector<std::size_t> picks;
  const auto pick_in_bucket = [&](const Extremes& found) {
    for (const std::size_t index :
         {found.first_lowest, found.last_highest, found.first_unreadable}) {
      if (index != Extremes::none) picks.push_back(index);
    }
    if (found.longest_interval > gap)
      picks.insert(picks.end(), {found.after_longest_interval - 1, found.after_longest_interval});
  };
  for (const ChartWindow& window : windows) {
    const double after_end = std::nextafter(window.span.end, std::numeric_limits<double>::max());
    std::size_t begin = first_index_from(records, window.span.begin, 0, records.size());
    const std::size_t stop = first_index_from(records, after_end, 0, records.size());
    if (begin > 0) picks.push_back(begin - 1);
    if (stop < records.size()) picks.push_back(stop);
    if (begin < stop) picks.insert(picks.end(), {begin, stop - 1});
    for (std::size_t bucket = 1; bucket <= window.buckets && begin < stop; ++bucket) {
      const std::size_t end =
          bucket == window.buckets
              ? stop
              : first_index_from(records, window.bucket_begin(bucket), begin, stop);
      pick_in_bucket(extremes_in(begin, end));
      begin = end;
    }
  }
  std::ranges::sort(picks);
  picks.erase(std::ranges::unique(picks).begin(), picks.end());
  return picks;
}

/// The same for records that are thinned only once.
template <class Records>
std::vector<std::size_t> pick_by_scan(const Records& records,
                                      std::span<const ChartWindow> windows) {
  return pick_records(
      records, windows, shortest_gap(records),
      [&](std::size_t begin, std::size_t end) { return scan_extremes(records, begin, end); });
}

/// As `write_points`.
template <class Records>
void write_picked_records(base::JsonWriter& json, const Records& records,
                          std::span<const std::size_t> picks, double gap) {
  std::vector<Point> points;
  std::vector<std::size_t> skips;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const bool is_last = i + 1 == picks.size();
    Point point = records.point(picks[i]);
    points.push_back(point);
    point.value = std::nan("");
    if (!is_last && records.time(picks[i] + 1) - point.time > gap) {
      points.push_back(point);
      skips.push_back(0);
    }
    skips.push_back(is_last ? 0 : picks[i + 1] - picks[i] - 1);
  }
  json.member("count", records.size()).key("times").begin_array();
  for (const Point& point : points) json.value(round_to_microseconds(point.time));
  json.end_array().key("values").begin_array();
  for (const Point& point : points) write_reading(json, point.value);
  json.end_array().key("offsets").begin_array();
  for (const Point& point : points) json.value(point.offset);
  json.end_array().key("lengths").begin_array();
  for (const Point& point : points) json.value(point.length);
  json.end_array().member("skips", skips);
}

}  // namespace mavloom::reports
