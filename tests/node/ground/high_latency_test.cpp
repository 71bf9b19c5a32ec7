// A link that is paid for by the message gets nothing but commands.

#include <gmock/gmock.h>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/command_ack.hpp"
#include "mavloom/messages/high_latency.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/messages/param_request_list.hpp"
#include "mavloom/messages/request_data_stream.hpp"
#include "mavloom/node/fleet_status.hpp"
#include "mavloom/node/ground.hpp"
#include "mavloom/node/vehicle_watch.hpp"
#include "mavloom/service/command/control.hpp"
#include "mavloom/service/ftp/client.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/parameter/client.hpp"
#include "node/bench.hpp"

namespace mavloom::node {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct SatelliteLink : test::HubBench {
  static constexpr std::int8_t armed_in_custom_mode = -127;

  // The vehicle reports every 5 s, and the ground program starts after its first report.
  void start() {
    sky = &connect("sky");
    sky->say(report, test::autopilot);
    settle();
    reporting = loop.every(5s, [this] { sky->say(report, test::autopilot); });
    ground.emplace(hub);
    vehicle = ground->find_vehicle().value;
  }

  Subscription ack_after(Duration delay, msg::MavCmd command) {
    const wire::Address us = ground->host().address();
    return loop.after(delay, [this, us, command] {
      sky->say(msg::CommandAck{.command = command,
                               .target_system = static_cast<std::uint8_t>(us.system),
                               .target_component = us.component},
               test::autopilot);
    });
  }

  msg::HighLatency2 report{.type = msg::MavType::fixed_wing,
                           .autopilot = msg::MavAutopilot::ardupilotmega,
                           .custom_mode = 10,
                           .latitude = 475'000'000,
                           .longitude = 85'000'000,
                           .altitude = 520,
                           .groundspeed = 100,
                           .battery = 90,
                           .custom0 = armed_in_custom_mode};
  test::FarEnd* sky = nullptr;
  Subscription reporting;
  std::optional<Ground> ground;
  service::RemoteComponent vehicle;
};

TEST_F(SatelliteLink, EachServiceSaysWhatTheLinkLacksAndSendsNothing) {
  start();
  service::Host& host = ground->host();
  const service::ParameterClient parameters(host, vehicle);
  const service::MissionClient missions(host, vehicle);
  service::FtpClient files(host, vehicle.peer);
  for (const service::Completion& verdict : std::vector<service::Completion>{
           ground->await<service::Parameter>([&](auto done) { return parameters.get("A", done); }),
           ground->await<service::Plan>([&](auto done) { return missions.download_plan(done); }),
           ground->await<std::vector<std::uint8_t>>(
               [&](auto done) { return files.read("a", done); })}) {
    EXPECT_THAT(verdict.message, HasSubstr("1/1 is on a high-latency link"));
  }
  net.run_for(60s);
  EXPECT_THAT(sky->frames(), testing::IsEmpty());
}

TEST_F(SatelliteLink, TheStatusComesFromTheReportsAndLastsBetweenThem) {
  VehicleWatch watch(hub, {});
  report.failure_flags = msg::HlFailureFlag::gps | msg::HlFailureFlag::battery;
  start();
  FleetStatus fleet(*ground, {});
  reporting = {};
  net.run_for(60s);
  const autopilot::VehicleStatus status = fleet.statuses().at(0);
  EXPECT_EQ(status.mode, "AUTO");
  EXPECT_TRUE(status.armed && status.shows_arming && !status.is_lost);
  EXPECT_EQ(status.latitude_deg, 47.5);
  EXPECT_EQ(status.ground_speed_m_s, 20);
  EXPECT_EQ(status.battery_percent, 90);
  EXPECT_THAT(status.failures, testing::ElementsAre("GPS", "battery"));
  EXPECT_THAT(watch.vehicles().at(0).track, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(sky->frames(), testing::IsEmpty());
  net.run_for(4min);
  EXPECT_TRUE(fleet.statuses().at(0).is_lost);
}

TEST_F(SatelliteLink, ArduCoptersLackOfAnAirspeedSensorIsNoFailure) {
  report.type = msg::MavType::quadrotor;
  report.failure_flags = msg::HlFailureFlag::differential_pressure;
  start();
  EXPECT_THAT(FleetStatus(*ground, {}).statuses().at(0).failures, testing::IsEmpty());
}

TEST_F(SatelliteLink, Px4sReportsGiveItsModeAndNotItsArming) {
  report.autopilot = msg::MavAutopilot::px4;
  report.custom_mode = 0x0404;
  report.custom0 = INT8_MIN;
  report.wp_num = UINT16_MAX;
  report.failure_flags = msg::HlFailureFlag::offboard_link;
  start();
  const autopilot::VehicleStatus status = FleetStatus(*ground, {}).statuses().at(0);
  EXPECT_EQ(status.mode, "MISSION");
  EXPECT_FALSE(status.shows_arming);
  EXPECT_EQ(status.mission_item, std::nullopt);
  EXPECT_THAT(status.failures, testing::IsEmpty());
  const Subscription ack = ack_after(3s, msg::MavCmd::component_arm_disarm);
  const service::ControlClient control(ground->host(), vehicle);
  EXPECT_EQ(ground->await<msg::Heartbeat>([&](auto done) { return control.disarm(done); }).status,
            service::Status::unconfirmed);
}

TEST_F(SatelliteLink, AModeIsSentOnceAndConfirmedByAReport) {
  start();
  const Subscription ack = ack_after(12s, msg::MavCmd::do_set_mode);
  const Subscription obey = loop.after(22s, [&] { report.custom_mode = 11; });
  const service::ControlClient control(ground->host(), vehicle);
  const auto mode =
      ground->await<service::FlightMode>([&](auto done) { return control.set_mode("rtl", done); });
  EXPECT_TRUE(mode) << mode.message;
  EXPECT_EQ(mode.value.name, "RTL");
  EXPECT_EQ(sky->frames().size(), 1U);
}

TEST_F(SatelliteLink, AChangeOfModeNeedsNoAck) {
  start();
  const Instant sent = loop.now();
  const Subscription obey = loop.after(2s, [&] { report.custom_mode = 11; });
  const service::ControlClient control(ground->host(), vehicle);
  EXPECT_TRUE(
      ground->await<service::FlightMode>([&](auto done) { return control.set_mode("rtl", done); }));
  EXPECT_LT(loop.now() - sent, 8s);
  net.run_for(30s);
  EXPECT_EQ(sky->frames().size(), 1U);
}

TEST_F(SatelliteLink, ADeclaredOneGetsOnlyTheCommandThatStartsTheReports) {
  ground.emplace(hub);
  sky = &connect("sky", "high-latency");
  EXPECT_FALSE(ground->find_vehicle({.target = {1, 0}}));
  const auto found = ground->find_vehicle({.target = {1, 0}, .trusts_silent_autopilot = true});
  ASSERT_TRUE(found) << found.message;
  const Subscription ack = ack_after(15s, msg::MavCmd::control_high_latency);
  const service::CommandClient client(ground->host(), found.value);
  EXPECT_TRUE(ground->await<msg::CommandAck>(
      [&](auto done) { return client.send({msg::MavCmd::control_high_latency, {1}}, done); }));
  EXPECT_EQ(sky->frames().size(), 1U);
}

TEST_F(SatelliteLink, ARouterPassesOnlyCommandsUntilAHeartbeatComes) {
  sky = &connect("sky");
  test::FarEnd& pilot = connect("pilot");
  const auto talk = [&] {
    settle();
    pilot.say(test::station_beat, test::station);
    pilot.say(msg::ParamRequestList{1, 1}, test::station);
    pilot.say(msg::RequestDataStream{1, 1}, test::station);
    pilot.say(test::command_to(test::autopilot), test::station);
    settle();
  };
  sky->say(msg::HighLatency{}, test::autopilot);
  talk();
  EXPECT_EQ(sky->frames().size(), 1U);
  EXPECT_EQ(sky->count<msg::CommandLong>(), 1U);
  EXPECT_EQ(notices_with("gets only commands"), 1U);

  sky->say(test::vehicle_beat, test::autopilot);
  sky->say(report, test::autopilot);
  talk();
  EXPECT_EQ(sky->frames().size(), 5U);
}

// ArduPilot sends one whenever it changes mode or arms.
TEST_F(SatelliteLink, SingleHeartbeatsDoNotMakeItAnOrdinaryLinkButRegularOnesDo) {
  start();
  FleetStatus fleet(*ground, {});
  reporting = {};
  for (const Duration pause : {1s, 30s}) {
    sky->say(test::vehicle_beat, test::autopilot);
    net.run_for(pause);
  }
  EXPECT_THAT(sky->frames(), testing::IsEmpty());
  EXPECT_TRUE(ground->discovery().find(test::autopilot).value().is_high_latency);
  const autopilot::VehicleStatus status = fleet.statuses().at(0);
  EXPECT_EQ(status.latitude_deg, 47.5);
  EXPECT_FALSE(status.is_lost || status.armed);

  reporting = loop.every(1s, [this] { sky->say(test::vehicle_beat, test::autopilot); });
  net.run_for(6s);
  EXPECT_GT(sky->count<msg::Heartbeat>(), 0U);
  EXPECT_FALSE(ground->discovery().find(test::autopilot).value().is_high_latency);
  EXPECT_FALSE(fleet.statuses().at(0).is_high_latency);
}

TEST_F(SatelliteLink, WhatDependsOnTheArmingNeedsForce) {
  report.autopilot = msg::MavAutopilot::px4;
  start();
  const service::CommandClient client(ground->host(), vehicle);
  const auto reset = ground->await<msg::CommandAck>(
      [&](auto done) { return client.send({msg::MavCmd::preflight_storage, {2}}, done); });
  EXPECT_THAT(reset.message, HasSubstr("may be armed"));
  const auto takeoff = ground->await<msg::CommandAck>(
      [&](auto done) { return client.send({msg::MavCmd::nav_takeoff}, done); });
  EXPECT_THAT(takeoff.message, HasSubstr("may be disarmed"));
  EXPECT_THAT(sky->frames(), testing::IsEmpty());
}

TEST_F(SatelliteLink, ATargetIsCheckedAgainstTheLastReport) {
  start();
  const service::CommandClient client(ground->host(), vehicle);
  const auto go_to = [&](double latitude) {
    const Subscription ack = ack_after(3s, msg::MavCmd::do_reposition);
    const service::Command command{
        msg::MavCmd::do_reposition, {-1, 1, 0, 0, latitude, 8.5, 550}, msg::MavFrame::global};
    return ground->await<msg::CommandAck>([&](auto done) { return client.send(command, done); });
  };
  EXPECT_EQ(go_to(-47.5).cause, service::FailureKind::refused);
  const auto near = go_to(47.501);
  EXPECT_TRUE(near) << near.message;
  EXPECT_EQ(sky->frames().size(), 1U);
}

TEST_F(SatelliteLink, ASilentOneIsExplained) {
  ground.emplace(hub);
  connect("sky", "high-latency");
  EXPECT_THAT(ground->find_vehicle().message, HasSubstr("control_high_latency 1"));
}

TEST_F(SatelliteLink, OneThatAlsoCarriesTelemetryIsNone) {
  sky = &connect("sky");
  sky->say(msg::Attitude{}, test::autopilot);
  sky->say(report, test::autopilot);
  connect("pilot").say(test::station_beat, test::station);
  settle();
  EXPECT_EQ(sky->count<msg::Heartbeat>(), 1U);
}

TEST_F(SatelliteLink, TheOptionCanSayThatItIsNone) {
  sky = &connect("sky", "high-latency=off");
  sky->say(report, test::autopilot);
  connect("pilot").say(test::station_beat, test::station);
  settle();
  EXPECT_EQ(sky->count<msg::Heartbeat>(), 1U);
}

}  // namespace
}  // namespace mavloom::node
