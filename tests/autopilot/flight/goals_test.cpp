#include "autopilot/flight/goals.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "autopilot/flight/situations.hpp"

namespace mavloom::autopilot {
namespace {

using namespace std::chrono_literals;
using GoalState = Assessment::State;
using testing::HasSubstr;

// Shows the goal a situation twice a second, until it is decided or the time is over.
Assessment observe_for(Duration duration, const Goal& goal, Situation& now,
                       const std::function<void(double)>& change = {}) {
  Assessment assessment;
  for (Duration passed{}; passed < duration && assessment.state == GoalState::under_way;
       passed += 500ms) {
    now.time += 500ms;
    now.clock = now.time;
    if (change) change(to_seconds(passed));
    assessment = goal(now);
  }
  return assessment;
}

void move_to(Situation& now, double north_m, double east_m) {
  const Coordinates place = offset_by(test_home, north_m, east_m);
  now.status.latitude_deg = place.latitude;
  now.status.longitude_deg = place.longitude;
  now.status.ground_speed_m_s = 20;
}

TEST(Goals, APlaneHasArrivedOnlyWhenItCirclesTheTarget) {
  Situation now = under_way_as(Firmware::plane, VehicleKind::plane, "GUIDED");
  const auto circle_round = [&](double north_m) {
    return [&now, north_m](double t) {
      move_to(now, north_m + 80 * std::cos(t / 4), 80 * std::sin(t / 4));
    };
  };
  const auto pass_by = [&](double t) { move_to(now, 20 * t - 600, 30); };
  EXPECT_EQ(observe_for(60s, is_at_place(test_home, 50), now, pass_by).state, GoalState::under_way);
  EXPECT_EQ(observe_for(90s, is_at_place(test_home, 50), now, circle_round(60)).state,
            GoalState::under_way);
  EXPECT_EQ(observe_for(90s, is_at_place(test_home, 70), now, circle_round(0)).state,
            GoalState::under_way);
  EXPECT_THAT(observe_for(20s, is_at_place(test_home, 50), now, circle_round(0)).words,
              HasSubstr("circles the target at a radius of 80 m"));
  EXPECT_THAT(observe_for(40s, is_back_home(), now, circle_round(0)).words,
              HasSubstr("circles over home"));
}

TEST(Goals, AnOldPositionProvesNothing) {
  const Situation now = under_way_as(Firmware::copter, VehicleKind::multicopter, "GUIDED");
  const Goal goal = is_at_height(50);
  for (int i = 0; i < 100; ++i) ASSERT_EQ(goal(now).state, GoalState::under_way);
}

class MissionGoal : public testing::Test {
 protected:
  void fly(Firmware firmware, VehicleKind kind, const std::vector<msg::MavCmd>& commands) {
    now = under_way_as(firmware, kind, firmware == Firmware::px4 ? "MISSION" : "AUTO");
    now.mission.emplace();
    for (const msg::MavCmd command : commands) now.mission->push_back({command});
    now.status.mission_state = msg::MissionState::active;
    now.status.mission_item = now.furthest_item = 1;
    ASSERT_EQ(observe_for(100s, goal, now).state, GoalState::under_way);
  }

  void touch_down() {
    now.status.armed = false;
    now.status.in_air = false;
    now.status.height_m = 0;
  }

  using enum msg::MavCmd;
  Situation now;
  Goal goal = has_finished_mission();
};

TEST_F(MissionGoal, Px4CallsItCompleteBeforeItsReturnHasBegun) {
  fly(Firmware::px4, VehicleKind::multicopter, {nav_takeoff, nav_waypoint, nav_return_to_launch});
  now.status.mission_state = msg::MissionState::complete;
  now.status.mode = "HOLD";
  EXPECT_EQ(observe_for(2500ms, goal, now).state, GoalState::under_way);
  now.status.mode = "RETURN";
  EXPECT_EQ(observe_for(10s, goal, now).state, GoalState::under_way);
  touch_down();
  EXPECT_THAT(observe_for(5s, goal, now).words, HasSubstr("has flown its mission. It has landed"));
}

TEST_F(MissionGoal, ArduCopterNeverCallsItCompleteAfterALanding) {
  fly(Firmware::copter, VehicleKind::multicopter, {nav_waypoint, nav_takeoff, nav_land});
  now.furthest_item = 2;
  now.status.mission_state = msg::MissionState::not_started;
  touch_down();
  EXPECT_EQ(observe_for(5s, goal, now).state, GoalState::met);
}

TEST_F(MissionGoal, DisarmingHalfwayIsNoEnd) {
  fly(Firmware::copter, VehicleKind::multicopter,
      {nav_waypoint, nav_waypoint, nav_waypoint, nav_land});
  touch_down();
  const Assessment ended = observe_for(5s, goal, now);
  EXPECT_EQ(ended.state, GoalState::missed);
  EXPECT_EQ(ended.words, "was disarmed at item 1 of 3");
}

TEST_F(MissionGoal, TheLastWaypointBeforeAJumpIsNoEnd) {
  fly(Firmware::px4, VehicleKind::multicopter, {nav_takeoff, nav_waypoint, do_jump});
  now.furthest_reached = 1;
  EXPECT_EQ(observe_for(30s, goal, now).state, GoalState::under_way);
  now.status.mission_state.reset();
  EXPECT_EQ(observe_for(30s, goal, now).state, GoalState::under_way);
}

TEST_F(MissionGoal, ALandingHalfwayIsNoEnd) {
  fly(Firmware::copter, VehicleKind::multicopter,
      {nav_waypoint, nav_takeoff, nav_land, nav_takeoff, nav_return_to_launch});
  now.furthest_item = 2;
  touch_down();
  EXPECT_EQ(observe_for(5s, goal, now).words, "was disarmed at item 2 of 4");
}

TEST_F(MissionGoal, AReturnHalfwayIsNotItsLastItem) {
  fly(Firmware::plane, VehicleKind::plane,
      {nav_waypoint, nav_takeoff, nav_waypoint, nav_return_to_launch});
  now.status.mode = "RTL";
  EXPECT_EQ(observe_for(5s, goal, now).state, GoalState::missed);
}

}  // namespace
}  // namespace mavloom::autopilot
