#include "report/indexed_series.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <set>
#include <vector>

namespace mavloom::reports {
namespace {

// The values and intervals come from small sets, so that there are many ties.
std::vector<Point> random_points(std::mt19937& random) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<Point> points(random() % 4 == 0 ? random() % 70 : random() % 1500);
  const unsigned levels = 1 + random() % 300;
  const unsigned unreadable_in = 1 + random() % 200;
  double time = 0;
  for (Point& point : points) {
    time += random() % 150 == 0 ? 4.0 + random() % 3 : 0.125 * (random() % 3);
    point = {time, static_cast<double>(random() % levels)};
    if (random() % unreadable_in == 0) point.value = random() % 4 == 0 ? -infinity : std::nan("");
  }
  return points;
}

// What chart.hpp promises of one bucket, found in the plainest way.
void add_promised_picks(Curve curve, const std::vector<std::size_t>& bucket, double gap,
                        std::set<std::size_t>& picks) {
  std::vector<std::size_t> readable;
  std::vector<std::size_t> unreadable;
  for (const std::size_t i : bucket)
    (std::isfinite(curve[i].value) ? readable : unreadable).push_back(i);
  if (!unreadable.empty()) picks.insert(unreadable.front());
  if (!readable.empty()) {
    const auto [first_lowest, last_highest] =
        std::ranges::minmax(readable, {}, [&](std::size_t i) { return curve[i].value; });
    picks.insert({first_lowest, last_highest});
  }
  if (bucket.empty()) return;
  const auto interval = [&](std::size_t i) {
    return i == 0 ? 0 : curve[i].time - curve[i - 1].time;
  };
  const std::size_t after_longest = std::ranges::max(bucket, {}, interval);
  if (interval(after_longest) > gap) picks.insert({after_longest - 1, after_longest});
}

std::vector<std::size_t> promised_picks(Curve curve, const ChartWindow& window, double gap) {
  std::set<std::size_t> picks;
  std::vector<std::vector<std::size_t>> buckets(window.buckets);
  std::size_t bucket = 0;
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const bool is_early = curve[i].time < window.span.begin;
    const bool is_late = curve[i].time > window.span.end;
    const double before = i == 0 ? -1e9 : curve[i - 1].time;
    const double after = i + 1 == curve.size() ? 1e9 : curve[i + 1].time;
    if (is_early ? after >= window.span.begin : before < window.span.begin) picks.insert(i);
    if (is_late ? before <= window.span.end : after > window.span.end) picks.insert(i);
    if (is_early || is_late) continue;
    while (bucket + 1 < window.buckets && curve[i].time >= window.bucket_begin(bucket + 1))
      ++bucket;
    buckets[bucket].push_back(i);
  }
  for (const auto& each : buckets) add_promised_picks(curve, each, gap, picks);
  return {picks.begin(), picks.end()};
}

TEST(IndexedSeries, PicksWhatAScanOfEveryPointPicks) {
  std::mt19937 random(1);
  for (int round = 0; round < 60; ++round) {
    const std::vector<Point> points = random_points(random);
    const IndexedSeries indexed({analysis::Points(points), 0});
    for (int turn = 0; turn < 6; ++turn) {
      const double begin = 0.125 * (random() % 800) - 40;
      const ChartWindow window{{begin, begin + 0.125 * (1 + random() % 2400)},
                               1 + random() % (turn % 2 == 0 ? 5 : 200)};
      const auto promised = promised_picks(points, window, shortest_gap(indexed.series()));
      ASSERT_EQ(indexed.pick({&window, 1}), promised) << round << ", " << turn;
      ASSERT_EQ(pick_points(points, {&window, 1}), promised) << round << ", " << turn;
    }
  }
}

}  // namespace
}  // namespace mavloom::reports
