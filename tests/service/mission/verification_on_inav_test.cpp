#include <gmock/gmock.h>

#include "mavloom/preflight/plan_verification.hpp"
#include "service/mission/mock_inav.hpp"
#include "service/support/virtual_link.hpp"

namespace mavloom::preflight {
namespace {

// ArduCopter's mission must begin with a takeoff, which INAV refuses.
TEST(PlanOnInav, IsNotJudgedByTheRulesOfTheArduPilotThatItClaimsToBe) {
  test::VirtualLink link;
  test::MockInav inav(link.vehicle());
  inav.waypoints = {{false, 476'250'000, 85'000'000, 5000}};
  const service::Plan plan{.mission = {{.command = msg::MavCmd::nav_waypoint,
                                        .frame = msg::MavFrame::global_relative_alt,
                                        .params = {0, 0, 0, 0, 47.625, 8.5, 50}}}};
  const service::RemoteComponent vehicle{
      test::VirtualLink::to_vehicle, {msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega}};
  const auto verified = link.await<PlanVerification>(
      [&](auto done) { verify_plan(link.ground(), vehicle, plan, done); });
  ASSERT_TRUE(verified) << verified.message;
  EXPECT_TRUE(verified.value.verdict()) << to_text(verified.value);
}

}  // namespace
}  // namespace mavloom::preflight
