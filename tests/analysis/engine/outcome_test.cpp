// How a flight went, how that is told, and what a log's end does and does not show.

#include <gmock/gmock.h>

#include "analysis/faults.hpp"
#include "mavloom/analysis/verdict_text.hpp"

namespace mavloom::analysis {
namespace {

using testing::HasSubstr;
using testing::Not;

Report report_until(double end, const Script& script) {
  return report_of(log_of(Dress::dataflash, [&](Moment& now) {
    if (script) script(now);
    now.is_logged = now.time < end;
  }));
}

TEST(Outcomes, AreFoundBeforeAnyCause) {
  const auto outcome_of = [](std::string_view fault) {
    return report_of(log_of(Dress::dataflash, script_of(fault))).flights.at(0).outcome;
  };
  EXPECT_EQ(outcome_of("compass"), Outcome::uneventful);
  EXPECT_EQ(outcome_of("rc"), Outcome::failsafe);
  EXPECT_EQ(outcome_of("no_thrust_left"), Outcome::forced_landing);
  EXPECT_EQ(outcome_of("brownout"), Outcome::log_stops);
  EXPECT_EQ(outcome_of("spin"), Outcome::loss_of_control);
  EXPECT_EQ(outcome_of("dead_motor"), Outcome::impact);
}

TEST(Outcomes, TheVerdictOpensWithTheStoryAndEndsWithWhatToCheck) {
  const Report report = report_of(log_of(Dress::dataflash, script_of("dead_motor")));
  EXPECT_THAT(report.flights.at(0).story,
              testing::ContainsRegex("^It flew for .* up to 18 m. Motor 2, .* failed, from 35.0 s. "
                                     "Control was lost at 35.4 s, and it hit the ground at 37"));
  const std::string text = verdict_text(report);
  EXPECT_LT(text.find("It flew for"), text.find("Cause 1"));
  EXPECT_THAT(text, testing::EndsWith("Not examined: the ground link.\nWhat to check:\n  * " +
                                      report.causes[0].check + "\n"));
}

TEST(Outcomes, WhatInvitesAnAccidentIsAWarningWithItsBytes) {
  for (const Dress dress : all_dresses) {
    const std::string bytes = log_of(
        dress, [](Moment& now) { now.text = now.time < 10.05 ? "WDG: T-2 SL0 FL0 FT3" : ""; },
        {.parameters = {{"ARMING_CHECK", 0}, {"FS_THR_ENABLE", 1}}});
    const Report report = report_of(bytes);
    EXPECT_EQ(causes_in(report), "");
    ASSERT_EQ(warnings_in(report), "setup, processor");
    std::vector<Evidence> evidence = report.warnings[0].supporting.at(0).evidence;
    ASSERT_EQ(evidence.size(), 1U);
    EXPECT_THAT(verify(evidence, input_of(bytes).reader), testing::IsEmpty());
    evidence[0].value = 1;
    if (evidence[0].text) evidence[0].text = "FS_THR_ENABLE";
    EXPECT_THAT(verify(evidence, input_of(bytes).reader), testing::SizeIs(1));
  }
}

TEST(Outcomes, ALogThatEndsInItsCrashClearsWhatWasSoundUntilThen) {
  const Report crash = report_until(fault_time + 2, script_of("dead_motor"));
  EXPECT_EQ(causes_in(crash), "motor 2");
  for (const std::string_view id :
       {"vibration.high", "compass.interference", "gps.loss", "battery.cell"})
    EXPECT_EQ(rule_in(crash, id).state, RuleState::clear) << id;
  EXPECT_EQ(rule_in(crash, "crash.overturned").state, RuleState::unassessable);

  const Report with_gap = report_of(log_of(Dress::dataflash, [](Moment& now) {
    script_of("dead_motor")(now);
    now.is_logged = now.time < fault_time + 2 && !now.is_in(25, 29);
  }));
  EXPECT_EQ(rule_in(with_gap, "vibration.high").state, RuleState::unassessable);
}

TEST(Outcomes, APauseOnTheGroundAfterArmingHidesNothing) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    now.is_armed = now.is_in(10, disarming_time);
    now.is_logged = !now.is_in(10.1, 13);
  }));
  EXPECT_EQ(rule_in(report, "vibration.high").state, RuleState::clear);
}

TEST(Outcomes, ALogThatWasCutInTheAirLostNoPower) {
  for (const Dress dress : all_dresses) {
    const Report report =
        report_of(filtered(log_of(dress), [](auto, double time) { return time < fault_time; }));
    EXPECT_EQ(causes_in(report), "");
    EXPECT_EQ(report.flights.at(0).outcome, Outcome::log_stops);
    EXPECT_EQ(report.files[0].damaged_bytes, 0U);
  }
  EXPECT_EQ(causes_in(report_until(fault_time, {})), "power");
}

TEST(Outcomes, ABootCounterThatWrapsInTheAirLostNoPower) {
  for (const auto& [dress, lap_s] : {std::pair(Dress::dataflash, 0x1p32 / 1e6),
                                     {Dress::ulog, 0x1p32 / 1e6},
                                     {Dress::tlog, 0x1p32 / 1e3}}) {
    const Report report = report_of(log_of(dress, [lap = lap_s](Moment& now) {
      now.boot_time = now.time < fault_time ? fault_time - lap : fault_time;
    }));
    SCOPED_TRACE(report.files[0].format);
    EXPECT_EQ(causes_in(report), "");
    EXPECT_TRUE(report.flights.at(0).flew);
  }
}

TEST(Outcomes, AdviceIsOfThisLog) {
  const auto needs_of = [](std::string_view banner, std::string_view rule) {
    const std::string whole =
        log_of(Dress::dataflash, [](Moment& now) { now.voltage = 0; }, {.copter_banner = banner});
    return rule_in(report_of(filtered(
                       whole, [](std::string_view type, double) { return type != "XKF4"; })),
                   rule)
        .needs;
  };
  EXPECT_EQ(needs_of("ArduCopter V3.6.12 (cb570c06)", "estimator.velocity"), "NKF4 at 1 Hz");
  EXPECT_EQ(needs_of("ArduCopter V4.5.7 (2a3dc4b7)", "estimator.velocity"), "XKF4 at 1 Hz");
  EXPECT_THAT(needs_of("ArduCopter V4.5.7 (2a3dc4b7)", "battery.cell"), Not(HasSubstr("BAT")));
  EXPECT_EQ(rule_in(report_until(fault_time, {}), "vibration.high").needs,
            "a log that runs from takeoff to landing");
}

TEST(Outcomes, TwoLogsJoinedKnowWhatEitherKnows) {
  // The on-board log lacks the fault's records, which the tlog has.
  const std::string tlog = log_of(Dress::tlog, script_of("gps_loss"));
  const std::string bin = log_of(Dress::dataflash);
  const Report report = analyze_joined(input_of(bin), input_of(tlog)).value();
  EXPECT_EQ(causes_in(report), "gps");
  ASSERT_EQ(rule_in(report, "gps.loss").state, RuleState::triggered);
  EXPECT_EQ(rule_in(report, "gps.loss").findings.at(0).evidence.at(0).file, 1U);
}

}  // namespace
}  // namespace mavloom::analysis
