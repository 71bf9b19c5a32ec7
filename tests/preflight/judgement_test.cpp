#include <gmock/gmock.h>

#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/preflight/readiness.hpp"
#include "preflight/plans.hpp"

// Verdicts on what our simulator cannot show: other firmwares, and faults on the ground.
namespace mavloom::preflight {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Sensor = msg::MavSysStatusSensor;

class Judgement : public testing::Test {
 protected:
  Judgement() {
    survey.status = {.kind = autopilot::VehicleKind::multicopter,
                     .home = test_home,
                     .gps_fix = msg::GpsFixType::type_3d_fix,
                     .satellites = 14,
                     .gps_hdop = 0.8,
                     .estimator = autopilot::EstimatorHealth::good};
    survey.arming = {service::confirmed(), {service::ArmingChecks::Verdict::passed}};
    survey.plan = {service::confirmed()};
    const Sensor sensors = Sensor::sensor_3d_gyro | Sensor::sensor_3d_mag;
    survey.system = {sensors, sensors, sensors};
    survey.link.loss.received = 200;
    survey.streams.emplace();
    set_battery(0, 12.4, 90);
  }

  void set_battery(int id, double volts, std::int8_t percent) {
    msg::BatteryStatus& battery = survey.batteries[id];
    battery.voltages.fill(UINT16_MAX);
    battery.voltages[0] = static_cast<std::uint16_t>(volts * 1000);
    battery.battery_remaining = percent;
  }

  Readiness judged() {
    const auto lookup = [this](const std::string& name) {
      return parameters.contains(name) ? std::optional(parameters[name]) : std::nullopt;
    };
    survey.settings = {service::confirmed(), autopilot::read_flight_settings(heartbeat, lookup)};
    return judge_readiness(survey);
  }

  CheckItem item(std::string_view id) {
    const Readiness readiness = judged();
    return readiness.find(id) != nullptr ? *readiness.find(id) : CheckItem{};
  }
  std::string_view state_of(std::string_view id) { return to_string(item(id).state); }

  msg::Heartbeat heartbeat{msg::MavType::quadrotor, msg::MavAutopilot::ardupilotmega};
  std::map<std::string, double> parameters = {
      {"FRAME_CLASS", 1},      {"ARMING_CHECK", 1},     {"GPS1_TYPE", 1},
      {"BATT_MONITOR", 4},     {"BATT_LOW_VOLT", 10.5}, {"BATT_FS_LOW_ACT", 2},
      {"FS_THR_ENABLE", 1},    {"FS_GCS_ENABLE", 1},    {"FENCE_ENABLE", 0},
      {"LOG_BACKEND_TYPE", 1}, {"LOG_BITMASK", 176126}};
  Survey survey;
};

TEST_F(Judgement, PassesNothingThatWasNotMeasured) {
  EXPECT_TRUE(judged().verdict());
  const Readiness blank = judge_readiness({});
  EXPECT_EQ(blank.verdict().status, service::Status::unconfirmed);
  for (const CheckItem& each : blank.items) EXPECT_EQ(to_string(each.state), "unknown") << each.id;
  survey.status.estimator.reset();
  EXPECT_EQ(judged().verdict().status, service::Status::unconfirmed);
}

TEST_F(Judgement, FailsOnAnUnhealthySensorThoughTheAutopilotWouldArm) {
  survey.system->onboard_control_sensors_health = Sensor::sensor_3d_gyro;
  EXPECT_THAT(item("sensors").findings, Contains("compass: unhealthy"));
  EXPECT_EQ(judged().verdict().message, "not ready to fly: sensors");
}

TEST_F(Judgement, WantsAFixUnlessTheVehicleIsSetUpWithoutAGps) {
  survey.status.satellites = 7;
  EXPECT_EQ(state_of("gps"), "warning");
  survey.status.gps_fix = msg::GpsFixType::type_2d_fix;
  survey.status.estimator = autopilot::EstimatorHealth::no_position;
  EXPECT_EQ(judged().verdict().message, "not ready to fly: estimator, gps");
  parameters.erase("GPS1_TYPE");
  parameters["GPS_TYPE"] = 0;
  EXPECT_EQ(state_of("gps"), "warning");
  EXPECT_TRUE(judged().verdict());
}

TEST_F(Judgement, JudgesEveryBattery) {
  parameters.insert({{"BATT3_MONITOR", 4}, {"BATT3_LOW_VOLT", 21}, {"BATT3_FS_LOW_ACT", 0}});
  EXPECT_EQ(state_of("battery.3"), "unknown");
  set_battery(2, 24.8, 100);
  EXPECT_EQ(state_of("battery.3"), "pass");
  EXPECT_THAT(item("failsafe.battery").remedies, Contains("set BATT3_FS_LOW_ACT to 2"));
  set_battery(2, 20.5, 100);
  EXPECT_EQ(judged().verdict().message, "not ready to fly: battery.3");
  set_battery(2, 24.8, 12);
  EXPECT_EQ(state_of("battery.3"), "fail");
  set_battery(2, 0, -1);
  EXPECT_EQ(state_of("battery.3"), "fail");
}

TEST_F(Judgement, KnowsABatteryThatIsNumberedByItsNode) {
  heartbeat.autopilot = msg::MavAutopilot::px4;
  parameters = {{"BAT_LOW_THR", 0.3}, {"COM_LOW_BAT_ACT", 3}};
  survey.batteries.clear();
  set_battery(123, 15, 25);
  EXPECT_EQ(judged().find("battery.1"), nullptr);
  EXPECT_THAT(item("battery.124").findings, Contains("that is within the reserve of 30%"));
}

TEST_F(Judgement, DoesNotBelieveAFullChargeAtAnEmptyVoltage) {
  parameters["BATT_LOW_VOLT"] = 0;
  set_battery(0, 9.4, 100);
  EXPECT_EQ(state_of("battery.1"), "fail");
  parameters["BATT_LOW_VOLT"] = 10.5;
  set_battery(0, 25, 100);
  EXPECT_THAT(item("battery.1").findings, Contains(HasSubstr("too low to protect a pack of 6")));
}

TEST_F(Judgement, DoesNotTakeTheDefaultLimitOfThreeCellsForThatOfFour) {
  set_battery(0, 13.15, 100);
  EXPECT_EQ(state_of("battery.1"), "fail");
  set_battery(0, 16.7, 100);
  EXPECT_THAT(item("battery.1").findings, Contains(HasSubstr("too low to protect a pack of 4")));
  parameters["BATT_LOW_VOLT"] = 11.2;
  EXPECT_EQ(state_of("battery.1"), "pass");
}

TEST_F(Judgement, JudgesARegulatorByItsOwnLimit) {
  parameters.insert({{"BATT2_MONITOR", 3}, {"BATT2_LOW_VOLT", 4.6}});
  set_battery(1, 5.1, -1);
  EXPECT_EQ(state_of("battery.2"), "pass");
  set_battery(1, 4.5, -1);
  EXPECT_EQ(state_of("battery.2"), "fail");
}

TEST_F(Judgement, JudgesAFuelTankByWhatIsLeft) {
  for (const double type : {11, 12, 18, 24, 27}) {
    parameters["BATT2_MONITOR"] = type;
    parameters["BATT2_FS_LOW_ACT"] = 0;
    set_battery(1, 1, 95);
    EXPECT_THAT(item("battery.2").findings, testing::ElementsAre("a fuel tank, 95%")) << type;
    EXPECT_TRUE(judged().verdict());
    set_battery(1, 1, 10);
    EXPECT_THAT(item("battery.2").remedies, Contains("refuel it"));
    EXPECT_FALSE(judged().verdict());
    set_battery(1, 1, -1);
    EXPECT_EQ(state_of("battery.2"), "warning");
  }
}

TEST_F(Judgement, APlaneMayFlyWithoutACompass) {
  survey.system->onboard_control_sensors_health = Sensor::sensor_3d_gyro;
  survey.status.estimator = autopilot::EstimatorHealth::no_position;
  parameters.insert({{"COMPASS_USE", 0}, {"COMPASS_USE2", 0}, {"COMPASS_USE3", 0}});
  EXPECT_EQ(judged().verdict().message, "not ready to fly: estimator");
  survey.status.kind = autopilot::VehicleKind::plane;
  EXPECT_TRUE(judged().verdict());
  parameters["COMPASS_USE2"] = 1;
  EXPECT_EQ(judged().verdict().message, "not ready to fly: sensors, estimator");
}

TEST_F(Judgement, ACeilingNeedsNoHomeAndAFirmwareNoFence) {
  survey.status.home.reset();
  parameters["FENCE_ENABLE"] = 1;
  parameters.insert(
      {{"FENCE_TYPE", 1}, {"FENCE_ALT_MAX", 10}, {"FENCE_RADIUS", 50}, {"FENCE_ACTION", 1}});
  EXPECT_EQ(state_of("fence"), "pass");
  parameters["FENCE_TYPE"] = 8;
  parameters["FENCE_ALT_MIN"] = 30;
  EXPECT_THAT(item("fence").findings, Contains("a floor at 30 m"));
  parameters["FENCE_TYPE"] = 3;
  EXPECT_EQ(state_of("fence"), "unknown");
  std::erase_if(parameters, [](const auto& each) { return each.first.starts_with("FENCE_"); });
  EXPECT_THAT(item("fence").findings, Contains("no fence is in force"));
  EXPECT_TRUE(judged().verdict());
}

TEST_F(Judgement, ReadsSkippedChecksUnderBothNames) {
  parameters["ARMING_CHECK"] = 0xFFFFE & ~4;
  EXPECT_THAT(item("prearm").findings, Contains("switched off: compass"));
  parameters.erase("ARMING_CHECK");
  parameters["ARMING_SKIPCHK"] = 8;
  EXPECT_THAT(item("prearm").findings, Contains("switched off: GPS lock"));
  EXPECT_THAT(item("prearm").remedies, Contains("set ARMING_SKIPCHK to 0"));
}

TEST_F(Judgement, ReadsAQuadplanesFailsafesThoughItClaimsToBeACopter) {
  parameters.erase("FRAME_CLASS");
  parameters.insert(
      {{"Q_ENABLE", 1}, {"THR_FAILSAFE", 2}, {"FS_GCS_ENABL", 1}, {"FS_LONG_ACTN", 1}});
  EXPECT_THAT(item("failsafe.rc").remedies, Contains("set THR_FAILSAFE to 1"));
  EXPECT_EQ(state_of("failsafe.station"), "pass");
  EXPECT_EQ(survey.settings.value.kind, autopilot::VehicleKind::vtol);
}

TEST_F(Judgement, ARoversFailsafeNeedsAnAction) {
  heartbeat.type = msg::MavType::ground_rover;
  parameters["FS_ACTION"] = 0;
  EXPECT_THAT(item("failsafe.rc").remedies, Contains("set FS_ACTION to 2"));
}

TEST_F(Judgement, WarnsOfAFailsafeThatDropsTheAircraft) {
  heartbeat.autopilot = msg::MavAutopilot::px4;
  parameters = {{"NAV_RCL_ACT", 6}, {"NAV_DLL_ACT", 2}};
  EXPECT_EQ(state_of("failsafe.rc"), "warning");
  EXPECT_EQ(state_of("failsafe.station"), "pass");
  EXPECT_EQ(state_of("failsafe.battery"), "unknown");
}

TEST_F(Judgement, WeighsLossAndTheRadiosMargin) {
  survey.link.radio = {.rssi = 190, .remote_rssi = 70, .noise = 40, .remote_noise = 50};
  EXPECT_EQ(state_of("link"), "pass") << "only a known radio's scale is judged";
  survey.link.radio->source = {51, 68};
  EXPECT_EQ(state_of("link"), "warning");
  survey.link.radio.reset();
  survey.link.loss.lost = 30;
  EXPECT_EQ(state_of("link"), "warning");
  survey.link.loss.lost = 300;
  EXPECT_EQ(state_of("link"), "fail");
}

TEST_F(Judgement, AdvisesTheLeastLoggingThatServesTheRules) {
  EXPECT_EQ(state_of("logging"), "pass");
  parameters["LOG_BITMASK"] = 176126 & ~128;
  EXPECT_THAT(item("logging").findings, Contains(HasSubstr("vibration.high")));
  EXPECT_THAT(item("logging").remedies, Contains("set LOG_BITMASK to 176126, and reboot"));
  parameters["LOG_BITMASK"] = 176126;
  parameters["LOG_FILE_RATEMAX"] = 2;
  EXPECT_THAT(item("logging").remedies, Contains("set LOG_FILE_RATEMAX to 0, and reboot"));
  parameters["LOG_BACKEND_TYPE"] = 2;
  EXPECT_THAT(item("logging").findings, Contains(HasSubstr("no log will be kept")));
  EXPECT_TRUE(judged().verdict());

  heartbeat.autopilot = msg::MavAutopilot::px4;
  parameters = {{"SDLOG_MODE", 0}, {"SDLOG_PROFILE", 4}};
  EXPECT_THAT(item("logging").remedies, Contains("set SDLOG_PROFILE to 2053, and reboot"));
  parameters["SDLOG_MODE"] = -1;
  EXPECT_THAT(item("logging").remedies, Contains("set SDLOG_MODE to 0, and reboot"));
}

TEST_F(Judgement, TheAdvisedStreamsLeaveNoGap) {
  const RuleGaps gaps = judged().gaps_in_telemetry.value();
  EXPECT_GT(gaps.size(), 40);
  for (const analysis::RuleForecast& rule : gaps) {
    for (const analysis::MessageNeed& need : rule.needs)
      (*survey.streams)[need.message] = std::max((*survey.streams)[need.message], need.needed_hz);
  }
  EXPECT_THAT(judged().gaps_in_telemetry.value(), testing::IsEmpty());
}

TEST(PrearmFlag, IsReadAsEachAutopilotSetsIt) {
  using autopilot::Family;
  using autopilot::PrearmFlag;
  constexpr Sensor bit = Sensor::prearm_check;
  EXPECT_EQ(prearm_flag(Family::ardupilot, {bit, bit, bit}), PrearmFlag::passing);
  EXPECT_EQ(prearm_flag(Family::ardupilot, {bit, bit, {}}), PrearmFlag::failing);
  EXPECT_EQ(prearm_flag(Family::ardupilot, {bit, {}, {}}), PrearmFlag::switched_off);
  EXPECT_EQ(prearm_flag(Family::ardupilot, {{}, {}, bit}), PrearmFlag::absent);
  EXPECT_EQ(prearm_flag(Family::px4, {{}, {}, bit}), PrearmFlag::passing);
}

}  // namespace
}  // namespace mavloom::preflight
