#include "mavloom/report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "report/point.hpp"

namespace mavloom::reports {
namespace {

constexpr double min_gap_seconds = 0.25;
constexpr double intervals_in_gap = 5;
constexpr std::size_t intervals_sampled = 501;
// A float has about seven digits, so its shortest form could round a larger whole number.
constexpr double max_written_as_float = 1e7;
// Ten digits keep a coordinate's centimetres, and drop the noise of a computed value.
constexpr double reading_digits = 10;
// 1e22 is the largest power of ten that a double holds exactly.
constexpr double max_reading_decimals = 22;

// Two points that lie further apart than this many seconds are not joined by a line.
double shortest_gap(Curve curve) {
  std::vector<double> intervals;
  for (std::size_t i = 1; i < curve.size(); i += curve.size() / intervals_sampled + 1)
    intervals.push_back(curve[i].time - curve[i - 1].time);
  if (intervals.empty()) return min_gap_seconds;
  // Records often come in bursts, which makes the median too short, so this is the third quartile.
  const auto usual = intervals.begin() + (std::ssize(intervals) - 1) * 3 / 4;
  std::ranges::nth_element(intervals, usual);
  return std::max(min_gap_seconds, intervals_in_gap * *usual);
}

void pick_in_bucket(Curve curve, std::size_t begin, std::size_t end, double gap,
                    std::vector<std::size_t>& picks) {
  std::size_t lowest = begin;
  std::size_t highest = begin;
  std::optional<std::size_t> unreadable;
  std::optional<std::size_t> after_gap;
  for (std::size_t i = begin; i < end; ++i) {
    if (i > 0 && curve[i].time - curve[i - 1].time > gap) {
      gap = curve[i].time - curve[i - 1].time;
      after_gap = i;
    }
    const double value = curve[i].value;
    if (!std::isfinite(value)) {
      unreadable = unreadable.value_or(i);
    } else if (!std::isfinite(curve[lowest].value)) {
      lowest = highest = i;
    } else if (value < curve[lowest].value) {
      lowest = i;
    } else if (value >= curve[highest].value) {
      highest = i;
    }
  }
  picks.insert(picks.end(), {lowest, highest});
  if (unreadable) picks.push_back(*unreadable);
  if (after_gap) picks.insert(picks.end(), {*after_gap - 1, *after_gap});
}

}  // namespace

void write_reading(base::JsonWriter& json, double value) {
  if (!std::isfinite(value)) {
    json.null();
  } else if (std::abs(value) < max_written_as_float && static_cast<float>(value) == value) {
    json.value(static_cast<float>(value));
  } else {
    const double decimals = reading_digits - 1 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10, std::clamp(decimals, 0.0, max_reading_decimals));
    json.value(std::round(value * scale) / scale);
  }
}

std::vector<std::size_t> pick_points(Curve curve, std::span<const ChartWindow> windows) {
  const double gap = shortest_gap(curve);
  const auto first_from = [&](double time) -> std::size_t {
    return std::ranges::lower_bound(curve, time, {}, &Point::time) - curve.begin();
  };
  std::vector<std::size_t> picks;
  for (const ChartWindow& window : windows) {
    std::size_t begin = first_from(window.span.begin);
    const std::size_t stop =
        std::ranges::upper_bound(curve, window.span.end, {}, &Point::time) - curve.begin();
    if (begin > 0) picks.push_back(begin - 1);
    if (stop < curve.size()) picks.push_back(stop);
    if (begin < stop) picks.insert(picks.end(), {begin, stop - 1});
    for (std::size_t bucket = 1; bucket <= window.buckets; ++bucket) {
      const std::size_t end =
          bucket == window.buckets ? stop : first_from(window.bucket_begin(bucket));
      if (begin < end) pick_in_bucket(curve, begin, end, gap, picks);
      begin = end;
    }
  }
  std::ranges::sort(picks);
  picks.erase(std::ranges::unique(picks).begin(), picks.end());
  return picks;
}

void write_points(base::JsonWriter& json, Curve curve, std::span<const std::size_t> picks) {
  const double gap = shortest_gap(curve);
  std::vector<Point> points;
  std::vector<std::size_t> skips;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const bool is_last = i + 1 == picks.size();
    Point point = curve[picks[i]];
    points.push_back(point);
    point.value = std::nan("");
    if (!is_last && curve[picks[i] + 1].time - point.time > gap) {
      points.push_back(point);
      skips.push_back(0);
    }
    skips.push_back(is_last ? 0 : picks[i + 1] - picks[i] - 1);
  }
  json.member("count", curve.size()).key("times").begin_array();
  for (const Point& point : points) json.value(round_to_microseconds(point.time));
  json.end_array().key("values").begin_array();
  for (const Point& point : points) write_reading(json, point.value);
  json.end_array().key("offsets").begin_array();
  for (const Point& point : points) json.value(point.offset);
  json.end_array().key("lengths").begin_array();
  for (const Point& point : points) json.value(point.length);
  json.end_array().member("skips", skips);
}

void write_curve(base::JsonWriter& json, Curve curve, std::span<const ChartWindow> windows) {
  write_points(json.begin_object(), curve, pick_points(curve, windows));
  json.end_object();
}

}  // namespace mavloom::reports
