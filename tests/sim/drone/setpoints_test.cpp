#include "mavloom/messages/attitude_quaternion.hpp"
#include "sim/drone/drone_bench.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using service::FailureKind;
using testing::HasSubstr;

TEST_P(DroneBench, FollowsEachKindOfSetpoint) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({2, -1, 0.5})));
  ASSERT_TRUE(succeeds(drone->wait(6s)));
  EXPECT_LT((airframe().velocity - Vec3{2, -1, -0.5}).length(), 0.5);

  ASSERT_TRUE(succeeds(drone->set_position({5, 6, 8, pi / 2})));
  ASSERT_TRUE(succeeds(drone->wait(12s)));
  EXPECT_LT(distance_to({5, 6, -8}), 2);

  ASSERT_TRUE(succeeds(drone->set_body_velocity({2})));
  ASSERT_TRUE(succeeds(drone->wait(4s)));
  EXPECT_LT((airframe().velocity - Vec3{0, 2, 0}).length(), 0.6);

  const auto thrust = is_px4() ? std::optional(Controller::hover_throttle) : std::nullopt;
  ASSERT_TRUE(succeeds(drone->set_attitude({0.15, -0.1, {}, thrust})));
  ASSERT_TRUE(succeeds(drone->wait(1500ms)));
  EXPECT_NEAR(airframe().attitude.roll(), 0.15, 0.06);
  EXPECT_NEAR(airframe().attitude.pitch(), -0.1, 0.06);
  EXPECT_NEAR(airframe().attitude.yaw(), pi / 2, 0.2);

  ASSERT_TRUE(succeeds(drone->go_to(place_at({}).latitude, place_at({}).longitude, 6)));
  EXPECT_LT(distance_to({0, 0, -6}), 2.5);
  EXPECT_FALSE(autopilot().is_in_failsafe());
}

TEST_P(DroneBench, HoldsWhenTheProgramStalls) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({3})));
  ASSERT_TRUE(succeeds(drone->wait(3s)));
  const Vec3 stalled_at = airframe().position;
  loop.run_for(12s);
  EXPECT_LT(distance_to(stalled_at), 8);
  EXPECT_EQ(autopilot().mode(), is_px4() ? Mode::hold : Mode::brake);
  EXPECT_FALSE(autopilot().is_in_failsafe());

  EXPECT_THAT(drone->set_velocity({3}).message, HasSubstr("gave no setpoint for 1 s"));
  ASSERT_TRUE(succeeds(drone->hold()));
  EXPECT_TRUE(succeeds(drone->set_velocity({3})));
}

TEST_P(DroneOnGoodLink, OnlyTheCallerWhoGaveASetpointKeepsItAlive) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->on_behalf_of({.id = 1}).set_velocity({2})));
  EXPECT_TRUE(succeeds(drone->on_behalf_of({.id = 1}).wait(3s)));
  EXPECT_THAT(drone->on_behalf_of({.id = 2}).wait(3s).message, HasSubstr("gave no setpoint"));
}

TEST_P(DroneOnGoodLink, SetpointsNeverTakeControlBackFromAPilot) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({2})));
  pilot_sets_mode(Mode::hold);
  EXPECT_THAT(drone->wait(5s).message, HasSubstr("the setpoints have ended"));
  EXPECT_FALSE(drone->set_velocity({2}));
  loop.run_for(2s);
  EXPECT_EQ(autopilot().mode(), Mode::hold);

  ASSERT_TRUE(succeeds(drone->hold()));
  pilot_sets_mode(Mode::return_home);
  ASSERT_TRUE(succeeds(drone->wait(2s)));
  EXPECT_EQ(drone->set_velocity({2}).cause, FailureKind::refused);
  EXPECT_EQ(autopilot().mode(), Mode::return_home);
}

TEST_P(DroneOnGoodLink, ALinkThatComesBackUndoesNoPilotsMode) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({2})));
  radio->change(radio_with(1));
  EXPECT_EQ(drone->wait(10s).cause, FailureKind::no_answer);
  pilot_sets_mode(Mode::land);
  loop.run_for(1s);
  radio->change(radio_with(0));
  loop.run_for(4s);
  EXPECT_EQ(autopilot().mode(), Mode::land);
}

TEST_P(DroneOnGoodLink, APilotWhoActsAsSetpointsBeginKeepsTheVehicle) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->hold()));
  const node::Subscription soon = loop.after(10ms, [&] { pilot_sets_mode(Mode::land); });
  EXPECT_FALSE(drone->set_velocity({2}));
  loop.run_for(3s);
  EXPECT_EQ(autopilot().mode(), Mode::land);
}

TEST_P(DroneOnGoodLink, ALandingDoesNotTakeACancelledOrderOfOursForAPilots) {
  boot_and_take_off();
  const auto cancelled_once_obeyed = [&](const auto& give_order) {
    node::Subscription watch = loop.every(1ms, [&] {
      if (autopilot().mode() == Mode::return_home) drone->cancel();
    });
    EXPECT_EQ(give_order().status, service::Status::unconfirmed);
    watch = {};
    EXPECT_TRUE(succeeds(drone->fly(autopilot::Land{}, {.waits = false})));
    EXPECT_EQ(autopilot().mode(), Mode::land);
    EXPECT_TRUE(succeeds(drone->set_height(10)));
  };
  cancelled_once_obeyed([&] { return drone->set_mode(is_px4() ? "RETURN" : "rtl"); });
  cancelled_once_obeyed([&] { return drone->return_home(); });
}

TEST_P(DroneOnGoodLink, AControlLoopInACallbackYieldsToALandingAndIsNotKeptAlive) {
  boot_and_take_off();
  const auto steer = [&](const msg::GlobalPositionInt&) { (void)drone->set_velocity({1}); };
  node::Subscription control = drone->subscribe<msg::GlobalPositionInt>(steer);
  ASSERT_TRUE(succeeds(drone->wait(5s)));
  EXPECT_NEAR(airframe().velocity.x, 1, 0.4);
  control = {};
  EXPECT_THAT(drone->wait(5s).message, HasSubstr("gave no setpoint"));
  control = drone->subscribe<msg::GlobalPositionInt>(steer);
  EXPECT_TRUE(succeeds(drone->land()));
}

TEST_P(DroneOnGoodLink, AProgramThatEndsLeavesItsLastOrderStanding) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({3})));
  ASSERT_TRUE(succeeds(drone->set_mode("land")));
  drone.reset();
  loop.run_for(2s);
  EXPECT_EQ(autopilot().mode(), Mode::land);
}

TEST_P(DroneOnGoodLink, ABadSetpointStopsTheVehicle) {
  boot();
  EXPECT_EQ(drone->set_velocity({1}).cause, FailureKind::refused);
  ASSERT_TRUE(succeeds(drone->takeoff(10)));
  ASSERT_TRUE(succeeds(drone->set_velocity({3})));
  ASSERT_TRUE(succeeds(drone->wait(2s)));
  EXPECT_EQ(drone->set_velocity({NAN}).cause, FailureKind::bad_request);
  EXPECT_EQ(drone->set_position({10, 10}).cause, FailureKind::bad_request);
  ASSERT_TRUE(succeeds(drone->wait(4s)));
  EXPECT_LT(airframe().velocity.length(), 0.6);

  // The same thrust would hold ArduCopter's height, and decide PX4's.
  const auto misread = is_px4() ? std::nullopt : std::optional(0.7);
  EXPECT_EQ(drone->set_attitude({0, 0, {}, misread}).cause, FailureKind::unsupported);
  EXPECT_NEAR(airframe().position.z, -10, 1.5);
}

TEST_P(DroneOnGoodLink, AProgramThatEndsLeavesTheVehicleHolding) {
  boot_and_take_off();
  ASSERT_TRUE(succeeds(drone->set_velocity({3})));
  drone.reset();
  loop.run_for(5s);
  EXPECT_EQ(autopilot().mode(), is_px4() ? Mode::hold : Mode::brake);
  EXPECT_FALSE(autopilot().is_in_failsafe());
}

TEST_P(DroneOnGoodLink, SubscribesToAMessageThatWasNotStreamed) {
  boot();
  int count = 0;
  service::Completion from_callback;
  node::Subscription subscription = drone->subscribe<msg::AttitudeQuaternion>(
      [&](const msg::AttitudeQuaternion&) {
        from_callback = drone->arm();
        if (++count == 10) subscription = {};
      },
      5);
  ASSERT_TRUE(succeeds(drone->wait(6s)));
  EXPECT_EQ(count, 10);
  EXPECT_EQ(from_callback.cause, FailureKind::busy);
  EXPECT_FALSE(drone->wait_until([](const auto& status) { return status.armed; }, 1s));

  subscription = drone->subscribe<msg::Heartbeat>([](const msg::Heartbeat&) {});
  drone.reset();
}

}  // namespace
}  // namespace mavloom::sim
