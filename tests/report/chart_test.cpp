#include "mavloom/report/chart.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace mavloom::reports {
namespace {

using testing::ElementsAre;

// One point a second, all of the value 1, in records of 10 bytes.
std::vector<analysis::Point> level_curve(std::size_t count) {
  std::vector<analysis::Point> points;
  points.reserve(count);
  for (std::size_t i = 0; i < count; ++i) points.push_back({static_cast<double>(i), 1, i * 10, 10});
  return points;
}

std::string curve_json(Curve curve, const ChartWindow& window) {
  std::string out;
  base::JsonWriter json(out);
  write_curve(json, curve, {&window, 1});
  return out;
}

TEST(Chart, KeepsALoneSpikeAndDipAmongManyPoints) {
  auto points = level_curve(10'000);
  points[1234].value = 9;
  points[7777].value = -9;
  const ChartWindow window{{0, 9999}, 1};
  EXPECT_THAT(pick_points(points, {&window, 1}), ElementsAre(0, 1234, 7777, 9999));
}

TEST(Chart, KeepsTheNearestPointOnEachSideOfTheWindow) {
  const ChartWindow window{{40.5, 49.5}, 1};
  EXPECT_THAT(pick_points(level_curve(100), {&window, 1}), ElementsAre(40, 41, 49, 50));
}

TEST(Chart, BreaksTheLineAtAGapAndAtAMissingReading) {
  auto points = level_curve(5);
  points[1].value = std::nan("");
  points[4].time = 60;
  EXPECT_EQ(curve_json(points, {{0, 60}, 60}),
            R"({"count":5,"times":[0.0,1.0,2.0,3.0,3.0,60.0],"values":[1.0,null,1.0,1.0,null,1.0],)"
            R"("offsets":[0,10,20,30,30,40],"lengths":[10,10,10,10,10,10],)"
            R"("skips":[0,0,0,0,0,0]})");
}

TEST(Chart, SaysHowManyPointsItLeavesOutAfterEach) {
  auto points = level_curve(10);
  points[3].value = 9;
  EXPECT_THAT(curve_json(points, {{0, 9}, 1}), testing::EndsWith(R"("skips":[2,5,0]})"));
}

TEST(Chart, AnEmptyCurveGivesEmptyArrays) {
  EXPECT_EQ(curve_json({}, {{0, 1}, 4}),
            R"({"count":0,"times":[],"values":[],"offsets":[],"lengths":[],"skips":[]})");
}

}  // namespace
}  // namespace mavloom::reports
