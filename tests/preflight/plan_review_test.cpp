#include <fmt/format.h>
#include <gmock/gmock.h>

#include "preflight/plans.hpp"
#include "support/files.hpp"

namespace mavloom::preflight {
namespace {

using autopilot::Firmware;
using autopilot::VehicleKind;
using msg::MavCmd;

PlanContext on_ground(Firmware firmware, VehicleKind kind) {
  return {firmware, kind, test_home, std::nullopt, {}, true};
}

const PlanContext arducopter = on_ground(Firmware::copter, VehicleKind::multicopter);
const PlanContext arduplane = on_ground(Firmware::plane, VehicleKind::plane);
const PlanContext quadplane = on_ground(Firmware::plane, VehicleKind::vtol);
const PlanContext ardurover = on_ground(Firmware::rover, VehicleKind::rover);
const PlanContext px4_copter = on_ground(Firmware::px4, VehicleKind::multicopter);

// Such as "error bad_jump 3; warning no_landing 4".
std::string reviewed(const service::Plan& plan, const PlanContext& context) {
  std::vector<std::string> found;
  for (const PlanFinding& each : review_plan(plan, context)) {
    found.push_back(fmt::format("{} {}{}{}", each.is_error ? "error" : "warning", each.code,
                                each.items.empty() ? "" : " ", fmt::join(each.items, ",")));
  }
  return fmt::format("{}", fmt::join(found, "; "));
}

TEST(PlanReview, FindsNothingInASoundPlan) {
  service::Plan plan = flight_through({waypoint(100, 0), waypoint(100, 100)});
  plan.fence = square_fence(0, 0, 200);
  for (const PlanContext& context : {arducopter, arduplane, quadplane, px4_copter, PlanContext{}})
    EXPECT_EQ(reviewed(plan, context), "");
}

TEST(PlanReview, AsksForATakeoffWhereTheAirframeNeedsOne) {
  const service::Plan plan{.mission = {waypoint(50, 0), item_at(MavCmd::nav_land, 0, 0, 0)}};
  EXPECT_EQ(reviewed(plan, arducopter), "error no_takeoff 1");
  EXPECT_EQ(reviewed(plan, arduplane), "error no_takeoff 1");
  EXPECT_EQ(reviewed(plan, px4_copter), "");
  EXPECT_EQ(reviewed(plan, {}), "warning no_takeoff 1");
  PlanContext flying = arducopter;
  flying.starts_on_ground = false;
  EXPECT_EQ(reviewed(plan, flying), "warning no_takeoff 1");
  PlanContext demanding = px4_copter;
  demanding.demands.needs_both_or_neither = true;
  EXPECT_EQ(reviewed(plan, demanding), "error no_takeoff 1");

  service::Plan late = flight_through({});
  late.mission.insert(late.mission.begin(), waypoint(50, 0));
  EXPECT_EQ(reviewed(late, px4_copter), "error no_takeoff 1");
}

TEST(PlanReview, FollowsTheMissionToItsEnd) {
  service::Plan plan = flight_through({waypoint(50, 0)});
  plan.mission.pop_back();
  EXPECT_EQ(reviewed(plan, arducopter), "warning no_landing 2");
  plan.mission.push_back(action(MavCmd::nav_return_to_launch));
  EXPECT_EQ(reviewed(plan, arducopter), "");
  EXPECT_EQ(reviewed(plan, arduplane), "warning no_landing 3");
  PlanContext px4_plane = on_ground(Firmware::px4, VehicleKind::plane);
  px4_plane.demands.needs_landing = true;
  EXPECT_EQ(reviewed(plan, px4_plane), "error no_landing 3");
  EXPECT_EQ(reviewed(flight_through({waypoint(50, 0), action(MavCmd::do_jump, 2, -1)}), arducopter),
            "warning no_landing 2");
}

TEST(PlanReview, FindsJumpsToNowhere) {
  const auto jumping = [](const autopilot::MissionItem& jump) {
    return reviewed(flight_through({action(MavCmd::jump_tag, 7), waypoint(50, 0), jump}), {});
  };
  for (const double target : {0.0, 4.0, 6.0, -1.0, 1e300, std::nan("")})
    EXPECT_EQ(jumping(action(MavCmd::do_jump, target, 2)), "error bad_jump 4") << target;
  EXPECT_EQ(jumping(action(MavCmd::do_jump, 5, 2)), "");
  EXPECT_EQ(jumping(action(MavCmd::do_jump_tag, 7, 2)), "");
  EXPECT_EQ(jumping(action(MavCmd::do_jump_tag, 8, 2)), "error bad_jump 4");
}

TEST(PlanReview, JudgesDistancesByTheAirframe) {
  const auto out_to = [](double north) { return flight_through({waypoint(north, 0)}); };
  EXPECT_EQ(reviewed(out_to(3'000), arducopter), "warning far_from_home 2");
  EXPECT_EQ(reviewed(out_to(3'000), arduplane), "");
  EXPECT_THAT(reviewed(out_to(30'000), arducopter), testing::StartsWith("error far_from_home 2"));
  service::Plan mistyped = flight_through({waypoint(50, 0), waypoint(60, 0)});
  mistyped.mission[2].params[5] *= -1;
  EXPECT_EQ(reviewed(mistyped, {}), "error long_leg 3,4");
}

TEST(PlanReview, ReadsAZeroPositionAsEachAutopilotDoes) {
  const auto zeroed = [](std::size_t index) {
    service::Plan plan = flight_through({waypoint(50, 0)});
    plan.mission[index].params[4] = plan.mission[index].params[5] = 0;
    return plan;
  };
  EXPECT_EQ(reviewed(zeroed(0), arducopter), "");
  EXPECT_EQ(reviewed(zeroed(0), {}), "");
  EXPECT_EQ(reviewed(zeroed(0), px4_copter), "error zero_position 1");
  EXPECT_EQ(reviewed(zeroed(1), arducopter), "warning zero_position 2");
  EXPECT_EQ(reviewed(zeroed(1), {}), "error zero_position 2");
  service::Plan swapped = zeroed(1);
  swapped.mission[1].params[4] = 149;
  EXPECT_EQ(reviewed(swapped, arducopter), "error bad_position 2");
}

TEST(PlanReview, FindsHeightsAtTheGroundOrInTheWrongFrame) {
  const auto at = [](double height, msg::MavFrame frame = msg::MavFrame::global_relative_alt) {
    service::Plan plan = flight_through({waypoint(50, 0, height)});
    plan.mission[1].frame = frame;
    return plan;
  };
  EXPECT_EQ(reviewed(at(-5), arducopter), "error low_height 2");
  EXPECT_EQ(reviewed(at(0), arducopter), "warning low_height 2");
  EXPECT_EQ(reviewed(at(0), arduplane), "error low_height 2");
  EXPECT_EQ(reviewed(at(0, msg::MavFrame::global_terrain_alt), {}), "error low_height 2");
  EXPECT_EQ(reviewed(at(30, msg::MavFrame::global), px4_copter), "error suspicious_frame 2");
  EXPECT_EQ(reviewed(at(518, msg::MavFrame::global_int), px4_copter), "");
  EXPECT_EQ(reviewed(at(518), px4_copter), "warning suspicious_frame 2");
  EXPECT_EQ(reviewed(at(5000), px4_copter), "warning great_height 2");
  EXPECT_EQ(reviewed(at(20, msg::MavFrame::local_ned), arducopter), "error suspicious_frame 2");

  const service::Plan driven{.mission = {waypoint(50, 0, 0), waypoint(0, 50, 0)}};
  EXPECT_EQ(reviewed(driven, ardurover), "");
  EXPECT_THAT(reviewed(driven, {}), testing::Not(testing::HasSubstr("error")));
}

TEST(PlanReview, NamesCommandsThatTheAirframeDoesNotFly) {
  const service::Plan spline = flight_through({item_at(MavCmd::nav_spline_waypoint, 50, 0, 20)});
  EXPECT_EQ(reviewed(spline, arducopter), "");
  EXPECT_EQ(reviewed(spline, arduplane), "error not_flown 2");
  EXPECT_EQ(reviewed(spline, px4_copter), "error not_flown 2");
  EXPECT_EQ(reviewed(flight_through({}), ardurover), "error not_flown 1,2");
  service::Plan hovering = flight_through({});
  hovering.mission[0].command = MavCmd::nav_vtol_takeoff;
  EXPECT_EQ(reviewed(hovering, quadplane), "");
  EXPECT_EQ(reviewed(hovering, arduplane), "error not_flown 1");
}

TEST(PlanReview, KeepsWaypointsLegsAndHomeInsideTheFence) {
  service::Plan plan = flight_through({waypoint(100, 0), waypoint(100, 100), waypoint(0, 100)});
  plan.fence = square_fence(0, 0, 80);
  EXPECT_EQ(reviewed(plan, arducopter), "error outside_fence 2,3,4");
  plan.fence = square_fence(100, 50, 10, false);
  EXPECT_EQ(reviewed(plan, arducopter), "error leg_crosses_fence 3");
  plan.fence = {item_at(MavCmd::nav_fence_circle_exclusion, 108, 50, 0, 10)};
  EXPECT_EQ(reviewed(plan, arducopter), "error leg_crosses_fence 3");
  plan.fence = {item_at(MavCmd::nav_fence_circle_exclusion, 112, 50, 0, 10)};
  EXPECT_EQ(reviewed(plan, arducopter), "");

  // Only the way back from item 3 to item 2 crosses the middle.
  plan.mission.insert(plan.mission.begin() + 4, action(MavCmd::do_jump, 2, 1));
  plan.fence = square_fence(50, 50, 10, false);
  EXPECT_EQ(reviewed(plan, arducopter), "error leg_crosses_fence 5");

  const service::Plan fence_alone{.fence = square_fence(500, 0, 100)};
  EXPECT_EQ(reviewed(fence_alone, arducopter), "error home_outside_fence");
  EXPECT_EQ(reviewed({.fence = {fence_alone.fence[0], fence_alone.fence[1]}}, {}),
            "error bad_fence 1");
}

TEST(PlanReview, UsesTheFenceAsTheVehicleIsSet) {
  service::Plan plan = flight_through({waypoint(150, 0, 120)});
  PlanContext context = arducopter;
  context.fence = {.is_enabled = true, .radius_m = 100, .ceiling_m = 100};
  EXPECT_EQ(reviewed(plan, context), "error outside_fence 2; error above_ceiling 2");
  context.fence = {.is_enabled = true, .floor_m = 130};
  EXPECT_EQ(reviewed(plan, context), "warning below_floor 2");

  plan.fence = square_fence(0, 0, 100);
  context.fence = {.is_enabled = false};
  EXPECT_EQ(reviewed(plan, context), "warning outside_fence 2");
  for (const autopilot::MissionItem& corner : square_fence(150, 0, 100))
    plan.fence.push_back(corner);
  context.fence = {.is_enabled = true, .joins_inclusions = true};
  EXPECT_EQ(reviewed(plan, context), "");
  context.fence->joins_inclusions = false;
  EXPECT_THAT(reviewed(plan, context), testing::HasSubstr("error home_outside_fence"));
}

TEST(PlanReview, FindsNoErrorInRealMissions) {
  SKIP_WITHOUT_SHARED();
  int plans = 0;
  for (const std::string& path : test::list_folder(test::shared_path("corpus/missions"))) {
    const Result<service::Plan> plan = service::read_plan_file(path);
    if (!plan) continue;
    ++plans;
    EXPECT_THAT(reviewed(*plan, context_in_file(*plan)), testing::Not(testing::HasSubstr("error")))
        << path;
  }
  EXPECT_GE(plans, 8);

  const service::Plan vtol =
      service::read_plan_file(test::shared_path("corpus/missions/mavproxy-quadplane-long.txt"))
          .value();
  PlanContext at_its_field = quadplane;
  at_its_field.home = {{vtol.home->params[4], vtol.home->params[5]}, vtol.home->params[6]};
  EXPECT_THAT(reviewed(vtol, at_its_field), testing::Not(testing::HasSubstr("error")));
}

}  // namespace
}  // namespace mavloom::preflight
