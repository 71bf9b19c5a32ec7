// Our clients' words mean the same on either flight stack, and harm neither.

#include "mavloom/service/logs/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "sim/flown.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string station_failsafe_name(FlightStack flight_stack) {
  return flight_stack == FlightStack::px4 ? "NAV_DLL_ACT" : "FS_GCS_ENABLE";
}

TEST_P(Flown, RepositionsToAHeightAboveHome) {
  boot();
  take_off();
  const Place there = place_at({30, 30, 0});
  ASSERT_TRUE(command(msg::MavCmd::do_reposition,
                      {-1, 1, 0, NAN, there.latitude, there.longitude, 20},
                      msg::MavFrame::global_relative_alt));
  loop.run_for(20s);
  EXPECT_LT(distance_to({30, 30, -20}), 2);

  ASSERT_TRUE(command(msg::MavCmd::do_reposition, {-1, 1, 0, NAN, NAN, NAN, 25}));
  loop.run_for(10s);
  EXPECT_LT(distance_to({30, 30, -25}), 2);

  ASSERT_TRUE(command(msg::MavCmd::nav_land));
  fly_until_disarmed();
  EXPECT_LT(distance_to({30, 30, 0}), 2);
  EXPECT_FALSE(airframe().is_wrecked);
}

TEST_P(Flown, ReturnsToANewHome) {
  boot();
  take_off();
  EXPECT_FALSE(command(msg::MavCmd::do_set_home));
  const Place home = place_at({-25, 10, 0});
  ASSERT_TRUE(command(msg::MavCmd::do_set_home, {0, NAN, NAN, NAN, home.latitude, home.longitude}));
  EXPECT_NEAR(autopilot().site().home.altitude, home.altitude, 0.01);
  ASSERT_TRUE(set_mode(Mode::return_home));
  fly_until_disarmed();
  EXPECT_LT(distance_to({-25, 10, 0}), 2);
}

TEST_P(Flown, ATakeoffWhileDisarmedIsNotConfirmed) {
  boot();
  const service::Completion verdict = command(msg::MavCmd::nav_takeoff, {10});
  EXPECT_FALSE(verdict);
  EXPECT_THAT(verdict.message, HasSubstr("disarmed"));
}

TEST_P(Flown, ARefusedArmSaysWhy) {
  boot({.has_rc = false});
  ASSERT_TRUE(set_mode(Mode::piloted));
  const service::Completion verdict = arm();
  EXPECT_FALSE(verdict);
  EXPECT_THAT(verdict.message, HasSubstr(is_px4() ? "No manual control input" : "RC not found"));
  EXPECT_THAT(verdict.message, testing::Not(HasSubstr("offboard")));
}

// PX4 does not arm if it wants a station and has none, so there a station must do the arming.
TEST_P(Flown, OurComingAndGoingSetsOffNoFailsafe) {
  boot();
  std::optional<node::Ground> station;
  if (is_px4()) station.emplace(simulation->hub(), node::GroundOptions{.is_station = true});
  ASSERT_TRUE(set_parameter(station_failsafe_name(GetParam()), 1));
  loop.run_for(2s);
  take_off();
  ground.reset();
  loop.run_for(15s);
  EXPECT_FALSE(autopilot().is_in_failsafe());
  EXPECT_NEAR(airframe().position.z, -10, 0.7);
}

TEST_P(Flown, OurPresenceHoldsOffNoFailsafe) {
  boot({}, {.is_station = true});
  ASSERT_TRUE(set_parameter(station_failsafe_name(GetParam()), is_px4() ? 2 : 1));
  take_off();
  loop.run_for(15s);
  ASSERT_FALSE(autopilot().is_in_failsafe());
  connect();
  loop.run_for(12s);
  EXPECT_TRUE(autopilot().is_in_failsafe());
  EXPECT_EQ(autopilot().mode(), Mode::return_home);
}

TEST_P(Flown, WeAreNoStationToArmWith) {
  boot();
  ASSERT_TRUE(set_parameter(station_failsafe_name(GetParam()), 1));
  const service::Completion verdict = arm();
  EXPECT_EQ(static_cast<bool>(verdict), !is_px4());
  if (is_px4()) {
    EXPECT_THAT(verdict.message, HasSubstr("No ground station is heard"));
  }
}

TEST_P(Flown, ARefusedUploadLeavesTheOldMission) {
  boot();
  const service::MissionClient missions(ground->host(), vehicle);
  const auto download = [&] {
    return ground
        ->await<autopilot::MissionItems>(
            [&](auto done) { return missions.download(service::MissionType::mission, done); })
        .value;
  };
  const autopilot::MissionItems old = download();
  ASSERT_GE(old.size(), 6);
  autopilot::MissionItems items(old.begin(), old.begin() + 4);
  items[1].params[6] = 33;
  items[3] = {static_cast<msg::MavCmd>(31999), msg::MavFrame::mission};
  EXPECT_FALSE(ground->await(
      [&](auto done) { return missions.upload(service::MissionType::mission, items, done); }));
  EXPECT_EQ(download(), old);
}

TEST_P(Flown, TheNewestLogIsThatOfTheLastFlight) {
  boot();
  ASSERT_TRUE(arm());
  ASSERT_TRUE(command(msg::MavCmd::component_arm_disarm, {0}));
  ASSERT_TRUE(arm());
  fly_until_disarmed();
  const auto logs = ground->await<std::vector<autopilot::ListedLog>>(
      [&](auto done) { return service::LogClient(ground->host(), vehicle.peer).list(done); });
  ASSERT_EQ(logs.value.size(), is_px4() ? 2 : 3);
  const autopilot::ListedLog* newest = autopilot::newest_log(logs.value);
  EXPECT_EQ(newest->id, is_px4() ? 0 : 3);
  EXPECT_EQ(newest->size, std::ranges::max(logs.value, {}, &autopilot::ListedLog::size).size);
}

}  // namespace
}  // namespace mavloom::sim
