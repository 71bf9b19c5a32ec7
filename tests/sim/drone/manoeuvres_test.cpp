#include "mavloom/messages/command_int.hpp"
#include "sim/drone/drone_bench.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using service::FailureKind;
using testing::HasSubstr;

std::string drone_case_name(const testing::TestParamInfo<DroneCase>& given) {
  return std::string(given.param.flight_stack == FlightStack::px4 ? "px4" : "ardupilot") +
         (given.param.loss > 0 ? "_lossy" : "");
}

INSTANTIATE_TEST_SUITE_P(, DroneBench,
                         testing::Values(DroneCase{FlightStack::ardupilot, 0},
                                         DroneCase{FlightStack::px4, 0},
                                         DroneCase{FlightStack::ardupilot, 0.2},
                                         DroneCase{FlightStack::px4, 0.2}),
                         drone_case_name);
INSTANTIATE_TEST_SUITE_P(, DroneOnGoodLink,
                         testing::Values(DroneCase{FlightStack::ardupilot, 0},
                                         DroneCase{FlightStack::px4, 0}),
                         drone_case_name);

TEST_P(DroneBench, TakesOffGoesClimbsAndLands) {
  boot_and_take_off();
  EXPECT_NEAR(airframe().position.z, -10, 1.2);
  const Place there = place_at({20, -15, 0});
  ASSERT_TRUE(succeeds(drone->go_to(there.latitude, there.longitude, 14)));
  EXPECT_LT(distance_to({20, -15, -14}), 2.5);
  ASSERT_TRUE(succeeds(drone->set_height(5)));
  EXPECT_LT(distance_to({20, -15, -5}), 2.5);
  const auto landed = drone->land();
  ASSERT_TRUE(succeeds(landed));
  EXPECT_THAT(landed.value,
              testing::ContainsRegex("has landed 2[3-7] m from home, and is disarmed"));
  EXPECT_FALSE(autopilot().is_armed());
  EXPECT_FALSE(airframe().is_wrecked);
}

TEST_P(DroneBench, ChangesSpeedHoldsAndReturns) {
  boot_and_take_off();
  const Place far = place_at({400, 0, 0});
  ASSERT_TRUE(
      succeeds(drone->fly(autopilot::GoTo{{far.latitude, far.longitude}}, {.waits = false})));
  EXPECT_LT(airframe().position.x, 50);
  ASSERT_TRUE(succeeds(drone->set_speed(3)));
  EXPECT_NEAR(airframe().velocity.flat().length(), 3, 0.6);
  ASSERT_TRUE(succeeds(drone->hold()));
  const Vec3 held = airframe().position;
  loop.run_for(4s);
  EXPECT_LT(distance_to(held), 1.5);
  ASSERT_TRUE(succeeds(drone->return_home()));
  EXPECT_LT(distance_to({}), 2.5);
  EXPECT_FALSE(autopilot().is_armed());
}

TEST_P(DroneBench, FliesAMissionToItsEndWhateverThatIs) {
  using enum msg::MavCmd;
  boot();
  const auto item = [&](msg::MavCmd command, double north, double height) {
    const Place place = place_at({north, 0, 0});
    return autopilot::MissionItem{command,
                                  msg::MavFrame::global_relative_alt,
                                  {0, 0, 0, 0, place.latitude, place.longitude, height}};
  };
  ASSERT_TRUE(succeeds(drone->upload(
      {.mission = {item(nav_takeoff, 0, 4), item(nav_waypoint, 20, 4), item(nav_land, 15, 0)}})));
  ASSERT_TRUE(succeeds(drone->fly_mission()));
  EXPECT_LT(distance_to({15, 0, 0}), 2.5);
  EXPECT_FALSE(autopilot().is_armed());

  ASSERT_TRUE(
      succeeds(drone->upload({.mission = {item(nav_takeoff, 15, 4), item(nav_waypoint, -5, 6)}})));
  EXPECT_EQ(drone->download_plan().value.mission.size(), 2);
  ASSERT_TRUE(succeeds(drone->fly_mission()));
  EXPECT_LT(distance_to({-5, 0, -6}), 3);
}

TEST(DroneWithFastSimulator, ConfirmsAMissionThatTakesASecondOfOurTime) {
  node::EventLoop loop = node::EventLoop::simulated();
  const auto simulation = Simulation::open(loop, {.aircraft = {.rates = {.speed = 20}}}).value();
  simulation->hub().add_link("tcpin:127.0.0.1:5760").value();
  node::Hub hub(loop);
  hub.add_link("tcpout:127.0.0.1:5760").value();
  node::Drone drone = node::Drone::connect(hub).value();
  const autopilot::MissionItem takeoff{.command = msg::MavCmd::nav_takeoff,
                                       .params = {0, 0, 0, 0, 0, 0, 6}};
  ASSERT_TRUE(succeeds(drone.upload({.mission = {takeoff, {msg::MavCmd::nav_land}}})));
  EXPECT_TRUE(succeeds(drone.fly_mission()));
  EXPECT_EQ(drone.status().in_air, false);
}

TEST_P(DroneBench, GivesItsStatusInSiUnits) {
  boot_and_take_off();
  const node::Drone::Status status = drone->status();
  EXPECT_EQ(status.mode, is_px4() ? "HOLD" : "GUIDED");
  EXPECT_TRUE(status.armed);
  EXPECT_EQ(status.in_air, true);
  EXPECT_NEAR(status.height_m.value(), 10, 1);
  EXPECT_NEAR(status.altitude_m.value(), 498, 1);
  EXPECT_NEAR(status.latitude_deg.value(), 47.397742, 3e-5);
  EXPECT_NEAR(status.battery_v.value(), autopilot().readings().voltage, 0.3);
  EXPECT_EQ(status.mission_last_item, is_px4() ? 5 : 6);
  EXPECT_EQ(status.gps_fix, msg::GpsFixType::type_3d_fix);
  EXPECT_EQ(status.estimator, autopilot::EstimatorHealth::good);
}

TEST_P(DroneOnGoodLink, ArmsAgainAfterALandingAndThenTakesOff) {
  boot();
  ASSERT_TRUE(succeeds(drone->set_mode("land")));
  ASSERT_TRUE(succeeds(drone->arm()));
  loop.run_for(2s);
  EXPECT_TRUE(autopilot().is_landed());
  ASSERT_TRUE(succeeds(drone->takeoff(2)));
  EXPECT_NEAR(airframe().position.z, -2, 0.7);
}

TEST_P(DroneOnGoodLink, KeepsASpeedThatWasSetInAHover) {
  boot_and_take_off();
  const auto set = drone->set_speed(2);
  ASSERT_TRUE(succeeds(set));
  EXPECT_THAT(set.value, HasSubstr("not seen"));
  const Place far = place_at({400, 0, 0});
  ASSERT_TRUE(
      succeeds(drone->fly(autopilot::GoTo{{far.latitude, far.longitude}}, {.waits = false})));
  loop.run_for(5s);
  EXPECT_NEAR(airframe().velocity.flat().length(), 2, 0.5);
}

TEST_P(DroneOnGoodLink, RefusesWhatMakesNoSenseWithoutArming) {
  boot();
  EXPECT_THAT(drone->go_to(47.398, 8.546).message, HasSubstr("take off first"));
  EXPECT_EQ(drone->takeoff(0).cause, FailureKind::bad_request);
  EXPECT_EQ(drone->takeoff(NAN).cause, FailureKind::bad_request);
  EXPECT_EQ(drone->takeoff(10'000).cause, FailureKind::refused);
  EXPECT_EQ(drone->return_home().cause, FailureKind::refused);
  EXPECT_FALSE(autopilot().is_armed());

  ASSERT_TRUE(succeeds(drone->takeoff(5)));
  EXPECT_THAT(drone->takeoff(9).message, HasSubstr("in the air already"));
  EXPECT_THAT(drone->go_to(-47.398, 8.546).message, HasSubstr("--force"));
  EXPECT_THAT(drone->set_height(-20).message, HasSubstr("not above home"));
  EXPECT_LT(distance_to({0, 0, -5}), 2);
}

TEST_P(DroneOnGoodLink, APilotWhoTakesOverEndsTheWait) {
  boot_and_take_off();
  const node::Subscription later = loop.after(5s, [&] { pilot_sets_mode(Mode::piloted); });
  const Place far = place_at({200, 0, 0});
  const auto gone = drone->go_to(far.latitude, far.longitude);
  EXPECT_EQ(gone.status, service::Status::failed);
  EXPECT_THAT(gone.message, HasSubstr(is_px4() ? "mode POSITION" : "mode STABILIZE"));
  EXPECT_EQ(autopilot().mode(), Mode::piloted);
}

TEST_P(DroneOnGoodLink, AnOrderWhoseAckIsLostIsNotRepeatedOverAPilot) {
  boot_and_take_off();
  // The pilot takes over just as the order arrives, and the radio loses its ack.
  struct : node::Observer {
    std::function<void()> on_order;
    void on_frame(const node::Crossing& /*at*/, wire::Frame frame) override {
      if (frame.is<msg::CommandInt>() && on_order) std::exchange(on_order, {})();
    }
  } observer;
  node::Subscription takeover;
  node::Subscription recovery;
  observer.on_order = [&] {
    radio->change(radio_with(1));
    recovery = loop.after(150ms, [&] { radio->change(radio_with(0)); });
    takeover = loop.after(160ms, [&] { pilot_sets_mode(Mode::land); });
  };
  const node::Subscription observing = simulation->hub().observe(observer);
  const Place far = place_at({200, 0, 0});
  EXPECT_THAT(drone->go_to(far.latitude, far.longitude).message, HasSubstr("mode LAND"));
  loop.run_for(2s);
  EXPECT_EQ(autopilot().mode(), Mode::land);
}

TEST_P(DroneOnGoodLink, AFailsafeIsNotTheEndOfAMission) {
  boot({.fault = Fault::rc, .seconds_after_arming = 12});
  const auto flown = drone->fly_mission();
  EXPECT_EQ(flown.status, service::Status::failed);
  EXPECT_THAT(flown.message, HasSubstr("left its mission for mode R"));
}

TEST_P(DroneOnGoodLink, ACrashIsNoLanding) {
  boot({.fault = Fault::motor, .seconds_after_arming = 20});
  ASSERT_TRUE(succeeds(drone->takeoff(25)));
  EXPECT_FALSE(drone->land());
  loop.run_for(3s);
  EXPECT_TRUE(airframe().is_wrecked);
}

TEST_P(DroneOnGoodLink, ALostLinkLeavesTheResultUnconfirmed) {
  boot_and_take_off();
  const node::Subscription later = loop.after(5s, [&] { radio->change(radio_with(1)); });
  const auto landed = drone->land();
  EXPECT_EQ(landed.status, service::Status::unconfirmed);
  EXPECT_THAT(landed.message, HasSubstr("has not been heard"));
  const node::Drone::Status status = drone->status();
  EXPECT_TRUE(status.is_lost);
  EXPECT_FALSE(status.estimator);
  EXPECT_TRUE(status.latitude_deg);
}

TEST_P(DroneOnGoodLink, IsNoGroundStation) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_parameter(is_px4() ? "COM_DL_LOSS_T" : "FS_GCS_TIMEOUT", 7)));
  EXPECT_EQ(drone->parameter(is_px4() ? "COM_DL_LOSS_T" : "FS_GCS_TIMEOUT").value.value.number(),
            7);
  if (is_px4()) {
    EXPECT_EQ(drone->set_parameter("COM_DL_LOSS_T", 1).cause, FailureKind::refused);
  }
  // PX4 misses a station that it never had, and ArduPilot one that has gone.
  ASSERT_TRUE(succeeds(drone->set_parameter(is_px4() ? "NAV_DLL_ACT" : "FS_GCS_ENABLE", 1)));
  if (!is_px4()) drone.reset();
  loop.run_for(9s);
  EXPECT_EQ(autopilot().fails(Check::station), is_px4());
}

}  // namespace
}  // namespace mavloom::sim
