// Every sensor is read, and the one in use is known.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

std::string log_with_standbys(const Script& script) {
  return log_of(Dress::dataflash, script,
                {.parameters = {{"BATT2_LOW_VOLT", 11}}, .has_standbys = true});
}

void drain_second_battery(Moment& now) {
  if (now.time >= fault_time) now.standby.voltage = 10.9;
  if (now.is_in(46, 46.05)) now.text = "Battery 2 is low 10.90V used 900 mAh";
}

TEST(Instances, ASecondBatteryIsJudgedByItsOwnLimit) {
  const Report report = report_of(log_with_standbys(drain_second_battery));
  const Flight& flight = report.flights.at(0);
  EXPECT_NE(flight.rule("battery.low")->state, RuleState::triggered);
  EXPECT_EQ(flight.rule("battery.low", 1)->state, RuleState::triggered);
  EXPECT_EQ(flight.signal("battery.voltage", 1)->origin.message, "BAT2");
  ASSERT_EQ(causes_in(report), "battery");
  EXPECT_EQ(report.causes[0].supporting.at(0).instance, 1);

  const auto json = nlohmann::json::parse(to_json(report));
  EXPECT_EQ(json.at("causes").at(0).at("for").at(0).at("instance"), 1);
  EXPECT_FALSE(json.at("rules").at(0).contains("instance"));
}

TEST(Instances, AnOverrideHoldsForAll) {
  const Report report =
      report_of(log_with_standbys([](Moment& now) { now.standby.voltage -= now.time / 500; }),
                {{{"battery.low", 13}}});
  EXPECT_EQ(report.flights.at(0).rule("battery.low")->state, RuleState::clear);
  EXPECT_EQ(report.flights.at(0).rule("battery.low", 1)->state, RuleState::triggered);
}

TEST(Instances, OneThatAFlightLacksIsNotClearOverAll) {
  const auto state_in = [](const std::string& bytes) {
    const Report report = report_of(bytes);
    return std::ranges::find_if(report.rules,
                                [](const RuleResult& rule) {
                                  return rule.id == "battery.low" && rule.instance == 1;
                                })
        ->state;
  };
  const std::string both =
      log_with_standbys([](Moment& now) { now.standby.voltage -= now.time / 500; });
  EXPECT_EQ(state_in(both), RuleState::clear);
  EXPECT_EQ(state_in(both + log_of(Dress::dataflash)), RuleState::unassessable);
}

TEST(Instances, ClippingOfTheSecondImuCountsAsFarAsItIsInUse) {
  for (const double lane : {0, 1}) {
    const Report report = report_of(log_with_standbys([&](Moment& now) {
      now.standby.clips = 600 * std::clamp(now.time - fault_time, 0.0, 20.0);
      now.standby.lane_in_use = lane;
    }));
    EXPECT_EQ(rule_in(report, "vibration.clipping").state, RuleState::triggered);
    EXPECT_EQ(report.flights.at(0).signal("clipping")->origin.sensor, 1);
    EXPECT_EQ(kinds_of(lane == 1 ? report.causes : report.warnings), "vibration");
    EXPECT_EQ(report.causes.empty(), lane == 0);
  }
}

TEST(Instances, APoorGpsMattersOnlyWhileItIsInUse) {
  const auto state_if_second_is_used_from = [](double time) {
    const Report report = report_of(log_with_standbys([&](Moment& now) {
      now.accuracy = now.time >= 30 ? 20 : 0.5;
      now.standby.gps_is_used = now.time >= time;
    }));
    EXPECT_EQ(causes_in(report), "");
    return rule_in(report, "gps.accuracy").state;
  };
  EXPECT_EQ(state_if_second_is_used_from(0), RuleState::clear);
  EXPECT_EQ(state_if_second_is_used_from(29), RuleState::clear);
  EXPECT_EQ(state_if_second_is_used_from(40), RuleState::triggered);
}

TEST(Instances, AnEstimatorThatIsNotFlownByAccusesNothing) {
  const Script reject = [](Moment& now) { now.velocity_ratio = now.is_faulty() ? 3 : 0.1; };
  EXPECT_EQ(causes_in(report_of(log_of(Dress::dataflash, reject))), "estimator");
  EXPECT_EQ(causes_in(report_of(
                log_of(Dress::dataflash, reject, {.parameters = {{"AHRS_EKF_TYPE", 2}}}))),
            "");
}

}  // namespace
}  // namespace mavloom::analysis
