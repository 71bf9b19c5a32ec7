#include <gmock/gmock.h>

#include <set>

#include "analysis/faults.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

using enum RuleState;
using testing::HasSubstr;

Script vibration_for(double seconds) {
  return [=](Moment& now) { now.vibration = now.is_faulty(seconds) ? 1.2 : 0.1; };
}

TEST(Rules, EachHasAFaultThatTriggersIt) {
  std::set<std::string_view> tested;
  for (const ScriptedFault& fault : scripted_faults())
    tested.insert(fault.rules.begin(), fault.rules.end());
  for (const RuleDefinition& rule : rule_definitions())
    EXPECT_TRUE(tested.contains(rule.id)) << rule.id;
}

TEST(Rules, TheManualListsEachWithItsThresholdAndHold) {
  const std::string manual = test::read_text(test::source_path("docs/analysis-rules.md"));
  for (const RuleDefinition& rule : rule_definitions()) {
    const std::size_t start = manual.find("\n| `" + std::string(rule.id) + "` |");
    ASSERT_NE(start, std::string::npos) << rule.id;
    const std::string row = manual.substr(start, manual.find('\n', start + 1) - start);
    const auto spelled = [](double number) { return testing::PrintToString(number); };
    if (rule.hold > 0) {
      EXPECT_THAT(row, HasSubstr("| " + spelled(rule.hold) + " s |"));
    }
    if (rule.threshold && !rule.source.ends_with("flag")) {
      EXPECT_THAT(row, HasSubstr((rule.is_lower_limit ? "< " : "> ") + spelled(*rule.threshold)));
    }
  }
}

TEST(Rules, AHealthyFlightClearsThoseWithAPeriodicSignal) {
  const auto not_clear = [](Dress dress) {
    const Report report = report_of(log_of(dress));
    EXPECT_EQ(causes_in(report) + warnings_in(report), "");
    std::vector<std::string> ids;
    for (const RuleResult& rule : report.rules) {
      EXPECT_NE(rule.state, triggered) << rule.id;
      EXPECT_EQ(rule.state == unassessable, !rule.needs.empty()) << rule.id;
      if (rule.state == unassessable) ids.push_back(rule.id);
    }
    return ids;
  };
  using testing::ElementsAre;
  // The climb rate is logged at 5 Hz, which is too slow to rule out an impact.
  EXPECT_THAT(not_clear(Dress::tlog), ElementsAre("crash.impact", "autopilot.report"));
  EXPECT_THAT(not_clear(Dress::dataflash), ElementsAre("crash.impact", "link.loss", "link.weak",
                                                       "failsafe.active", "autopilot.report"));
  EXPECT_THAT(not_clear(Dress::ulog),
              ElementsAre("barometer.health", "crash.impact", "compass.health", "link.weak",
                          "autopilot.report"));
}

TEST(Rules, FindingsPastTheLimitAreCounted) {
  int reports = 0;
  const Report report = report_of(log_of(Dress::dataflash, [&](Moment& now) {
    if (now.is_faulty()) now.text = "EKF variance " + std::to_string(++reports);
  }));
  const RuleResult& rule = rule_in(report, "autopilot.report");
  EXPECT_EQ(rule.findings.size(), RuleResult::max_findings);
  EXPECT_THAT(rule.reason, HasSubstr("(" + std::to_string(reports) + " reports in all)"));
}

TEST(Rules, AFaultMustLastForTheHoldTime) {
  const auto state_after = [](double seconds) {
    return rule_in(report_of(log_of(Dress::dataflash, vibration_for(seconds))), "vibration.high")
        .state;
  };
  EXPECT_EQ(state_after(1), clear);
  EXPECT_EQ(state_after(1.9), unassessable);  // It may have lasted 2 s, between the samples.
  EXPECT_EQ(state_after(2.3), triggered);
}

TEST(Rules, SlowSamplesCannotClearAFastRule) {
  int count = 0;
  const Report report = report_of(filtered(log_of(Dress::tlog), [&](std::string_view type, double) {
    return type != "ATTITUDE" || count++ % 5 == 0;
  }));
  const RuleResult& tracking = rule_in(report, "attitude.tracking");
  EXPECT_EQ(tracking.state, unassessable);
  EXPECT_EQ(tracking.reason, "ATTITUDE came at 2 Hz");
  EXPECT_EQ(tracking.needs, "ATTITUDE and NAV_CONTROLLER_OUTPUT at 4 Hz");
  EXPECT_EQ(rule_in(report, "crash.check").state, clear);
}

TEST(Rules, AGapIsNamedAndOnlyMattersIfAFaultFitsInIt) {
  const Report report =
      report_of(log_of(Dress::dataflash, [](Moment& now) { now.is_logged = !now.is_faulty(3); }));
  const RuleResult& vibration = rule_in(report, "vibration.high");
  EXPECT_EQ(vibration.state, unassessable);
  ASSERT_EQ(vibration.unassessed.size(), 1U);
  EXPECT_NEAR(vibration.unassessed[0].begin, fault_time, 0.3);
  EXPECT_NEAR(vibration.unassessed[0].end, fault_time + 3, 0.3);
  EXPECT_EQ(vibration.assessed.size(), 2U);
  EXPECT_EQ(rule_in(report, "battery.low").state, clear);
}

TEST(Rules, NoneIsClearInALogThatEndsOrBeginsInTheAir) {
  for (const Dress dress : all_dresses) {
    const std::string whole = log_of(dress);
    for (const bool keeps_start : {true, false}) {
      const Report report = report_of(
          filtered(whole, [&](auto, double time) { return (time < fault_time) == keeps_start; }));
      for (const RuleResult& rule : report.rules) EXPECT_NE(rule.state, clear) << rule.id;
      EXPECT_FALSE(rule_in(report, "vibration.high").assessed.empty());
    }
  }
}

TEST(Rules, AVoltageThatIsNotMeasuredClearsNothing) {
  for (const double voltage : {0.0, 16.0}) {
    const Report report =
        report_of(log_of(Dress::tlog, [&](Moment& now) { now.voltage = voltage; }));
    EXPECT_EQ(rule_in(report, "battery.low").state, unassessable) << voltage;
    EXPECT_EQ(causes_in(report), "");
  }
}

TEST(Rules, OnlyTheGeneralOnesApplyToPlanesRoversAndSubmarines) {
  for (const int mav_type : {1, 10, 12}) {
    const Report report = report_of(log_of(Dress::tlog, vibration_for(10), {.mav_type = mav_type}));
    for (const std::string_view id : {"attitude.upset", "motor.ceiling", "thrust.loss"})
      EXPECT_EQ(rule_in(report, id).state, not_applicable) << id;
    if (mav_type != 1) {
      EXPECT_EQ(rule_in(report, "vibration.high").state, triggered);
    }
  }
}

TEST(Rules, AerobaticsAreNoUpsetAndNoProofOfHealth) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_faulty()) now.mode = 1;
    if (now.is_in(fault_time + 2, fault_time + 4)) now.roll = 170;
  }));
  EXPECT_EQ(rule_in(report, "attitude.upset").state, unassessable);
  EXPECT_EQ(causes_in(report), "");
}

TEST(Rules, OverridesChangeVerdictAndWarning) {
  const std::string bytes = log_of(Dress::dataflash, vibration_for(5));
  EXPECT_EQ(warnings_in(report_of(bytes)), "vibration");
  for (const RuleOverride& change :
       {RuleOverride{"vibration.high", 40}, RuleOverride{"vibration.high", std::nullopt, 8}}) {
    const Report report = report_of(bytes, {{change}});
    EXPECT_EQ(rule_in(report, "vibration.high").state, clear);
    EXPECT_EQ(rule_in(report, "vibration.high").source, "the user's override");
    EXPECT_EQ(warnings_in(report), "");
  }
  EXPECT_EQ(analyze(input_of(bytes), {{{"vibes", 1}}}).error().message, "there is no rule 'vibes'");
}

}  // namespace
}  // namespace mavloom::analysis
