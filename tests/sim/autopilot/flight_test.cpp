// The aircraft as a station flies it, in simulated time.

#include "mavloom/messages/set_position_target_local_ned.hpp"
#include "mavloom/service/mission/client.hpp"
#include "mavloom/service/shell/shell.hpp"
#include "sim/flown.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::HasSubstr;

TEST_P(Flown, FliesAnUploadedMissionAndReportsEachWaypoint) {
  boot();
  const Place far = place_at({40, -30, 0});
  const auto first = static_cast<std::uint16_t>(first_mission_item(GetParam()));
  const Place home = place_at({});
  autopilot::MissionItems items = {{msg::MavCmd::nav_takeoff,
                                    msg::MavFrame::global_relative_alt,
                                    {0, 0, 0, 0, home.latitude, home.longitude, 8}},
                                   {msg::MavCmd::nav_waypoint,
                                    msg::MavFrame::global_relative_alt,
                                    {8, 0, 0, 0, far.latitude, far.longitude, 12}},
                                   {msg::MavCmd::do_jump, msg::MavFrame::mission, {first + 1.0, 1}},
                                   {msg::MavCmd::nav_land,
                                    msg::MavFrame::global_relative_alt,
                                    {0, 0, 0, 0, far.latitude, far.longitude, 0}}};
  if (first == 1) items.insert(items.begin(), {msg::MavCmd::nav_waypoint, msg::MavFrame::global});
  const service::MissionClient missions(ground->host(), vehicle);
  ASSERT_TRUE(ground->await(
      [&](auto done) { return missions.upload(service::MissionType::mission, items, done); }));
  std::vector<int> reached;
  service::MissionWatcher watcher(ground->host(), vehicle.peer.address);
  watcher.on_reached = [&](std::uint16_t index) { reached.push_back(index - first); };

  ASSERT_TRUE(arm());
  ASSERT_TRUE(command(msg::MavCmd::mission_start));
  fly_until_disarmed();
  EXPECT_THAT(reached, testing::ElementsAre(0, 1, 1, 3));
  EXPECT_LT((airframe().position - Vec3{40, -30, 0}).length(), 2);
  EXPECT_FALSE(airframe().is_wrecked);
}

TEST_P(Flown, FollowsTargetsAtItsSetSpeedAndReturns) {
  boot();
  take_off();
  ASSERT_TRUE(is_px4() ? set_parameter("MPC_XY_CRUISE", 3.0F)
                       : set_parameter("WPNAV_SPEED", 300.0F));
  EXPECT_FALSE(set_parameter(is_px4() ? "MAV_TYPE" : "FRAME_CLASS", 13));
  // PX4 needs a stream of targets before it enters the mode.
  EXPECT_EQ(static_cast<bool>(set_mode(Mode::guided)), !is_px4());
  const auto targets = loop.every(200ms, [this] {
    ground->host().send(
        vehicle.peer.channel,
        msg::SetPositionTargetLocalNed{
            .target_system = 1, .coordinate_frame = msg::MavFrame::local_ned, .x = 60, .z = -20});
  });
  loop.run_for(1s);
  ASSERT_TRUE(set_mode(Mode::guided));
  loop.run_for(10s);
  EXPECT_NEAR(airframe().velocity.flat().length(), 3, 0.4);
  loop.run_for(20s);
  EXPECT_LT((airframe().position - Vec3{60, 0, -20}).length(), 2);

  EXPECT_FALSE(command(msg::MavCmd::component_arm_disarm, {0}));
  ASSERT_TRUE(set_mode(Mode::return_home));
  fly_until_disarmed();
  EXPECT_LT(airframe().position.length(), 2);
  EXPECT_FALSE(airframe().is_wrecked);
}

TEST_P(Flown, HasAShell) {
  boot();
  std::string output;
  service::ShellClient shell(ground->host(), vehicle.peer,
                             [&](std::string_view text) { output += text; });
  shell.write("status\n");
  loop.run_for(2s);
  EXPECT_THAT(output, HasSubstr("disarmed"));
}

TEST_P(Flown, ArmsInItsMissionModeOnlyAsPx4) {
  boot();
  ASSERT_TRUE(set_mode(Mode::mission));
  const service::Completion verdict = arm();
  EXPECT_EQ(static_cast<bool>(verdict), is_px4());
  if (!is_px4()) {
    EXPECT_THAT(verdict.message, HasSubstr("AUTO mode not armable"));
  }
}

INSTANTIATE_TEST_SUITE_P(, Flown, testing::Values(FlightStack::ardupilot, FlightStack::px4),
                         [](const auto& test) {
                           return test.param == FlightStack::px4 ? "Px4" : "ArduPilot";
                         });

struct Symptoms : Events {
  explicit Symptoms(const Scenario& scenario) : world(scenario) {
    autopilot.mission().load(
        {{msg::MavCmd::nav_waypoint, msg::MavFrame::global},
         {msg::MavCmd::nav_takeoff, msg::MavFrame::global_relative_alt, {0, 0, 0, 0, 0, 0, 20}},
         {msg::MavCmd::nav_loiter_time,
          msg::MavFrame::global_relative_alt,
          {25, 0, 0, 0, 0.0005, 0, 20}},
         {msg::MavCmd::nav_return_to_launch}},
        0);
    for (int step = 0; step < 200 * 200 && (step < 400 || autopilot.is_armed()); ++step) {
      if (step == 200) {
        autopilot.arm();
        autopilot.start_mission(0);
      }
      world.step(autopilot.control().motors, autopilot.is_armed(), 0.005);
      autopilot.step(world.readings(), 0.005);
      if (world.airframe().position.z > -2) continue;
      vibration = std::max(vibration, world.readings().vibration.z);
      compass_ratio = std::max(compass_ratio, autopilot.estimate().ratios.compass);
    }
  }

  void on_remark(Remark remark, std::string_view /*detail*/) override {
    const Words& words = wording_of(remark).ardupilot;
    if (words.severity != msg::MavSeverity::info) warnings.emplace_back(words.text);
  }

  World world;
  Autopilot autopilot{FlightStack::ardupilot, {}, *this};
  std::vector<std::string> warnings;
  double vibration = 0;
  double compass_ratio = 0;
};

TEST(Faults, EachShowsInItsOwnWayAndNoneAtSeverityZero) {
  for (const Fault fault : {Fault::none, Fault::motor, Fault::compass, Fault::battery}) {
    const Symptoms healthy({.fault = fault,
                            .seconds_after_arming = 15,
                            .severity = 0,
                            .seed = 7U + static_cast<unsigned>(fault)});
    EXPECT_THAT(healthy.warnings, testing::IsEmpty());
    EXPECT_FALSE(healthy.autopilot.is_armed() || healthy.world.airframe().is_wrecked);
    EXPECT_LT(healthy.vibration, 15);
    EXPECT_LT(healthy.compass_ratio, 0.5);
  }
  const auto with = [](Fault fault) {
    return Symptoms({.fault = fault, .seconds_after_arming = 15});
  };
  EXPECT_THAT(with(Fault::motor).warnings, Contains("Crash: Disarming"));
  EXPECT_GT(with(Fault::vibration).vibration, 45);
  EXPECT_GT(with(Fault::compass).compass_ratio, 1);
  EXPECT_THAT(with(Fault::gps).warnings, Contains(HasSubstr("EKF Failsafe")));
  EXPECT_THAT(with(Fault::battery).warnings, Contains(HasSubstr("Battery Failsafe")));
  EXPECT_THAT(with(Fault::rc).warnings, Contains("Radio Failsafe"));
}

TEST(Faults, AWeakMotorIsDrivenHardest) {
  World world({.fault = Fault::motor, .seconds_after_arming = 0, .severity = 0.25, .motor = 3});
  Events nobody;
  Autopilot autopilot(FlightStack::ardupilot, {}, nobody);
  for (int step = 0; step < 4000; ++step) {
    if (step == 200) {
      autopilot.arm();
      autopilot.take_off(10);
    }
    world.step(autopilot.control().motors, autopilot.is_armed(), 0.005);
    autopilot.step(world.readings(), 0.005);
  }
  const MotorValues& motors = autopilot.control().motors;
  EXPECT_EQ(std::ranges::max_element(motors) - motors.begin(), 2);
  EXPECT_NEAR(world.airframe().position.z, -10, 1);
}

}  // namespace
}  // namespace mavloom::sim
