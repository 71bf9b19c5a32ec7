// A second sensor of a kind is judged and reported apart from the first.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/engine/build_report.hpp"
#include "analysis/engine/cause_builder.hpp"
#include "analysis/input/read_logs.hpp"
#include "analysis/scripted_flight.hpp"
#include "analysis/subjects/subjects.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis {
namespace {

// The log is gone by the time that this returns.
SessionData session_shaking_at(double share_of_high) {
  const std::string bytes = log_of(Dress::dataflash, [&](Moment& now) {
    if (now.is_faulty(5)) now.vibration = share_of_high;
  });
  return read_log(input_of(bytes), false).value().sessions.at(0);
}

SessionData session_with_second_imu(double share_of_high) {
  SessionData session = session_shaking_at(0.1);
  session.logged[{signals::vibration, 1}] =
      session_shaking_at(share_of_high).logged.at(signals::vibration);
  return session;
}

Report judge_sessions(std::vector<SessionData> sessions,
                      const std::vector<RuleOverride>& overrides = {}) {
  return build_report(std::move(sessions), all_subjects(), overrides, 1).value();
}

TEST(Instances, EachHasItsOwnSignalAndResult) {
  const Report report = judge_sessions({session_with_second_imu(1.2)});
  const Flight& flight = report.flights.at(0);
  EXPECT_EQ(flight.rules.size(), rule_definitions().size() + 2);
  EXPECT_EQ(flight.rule("vibration.high")->state, RuleState::clear);
  EXPECT_EQ(flight.rule("vibration.severe", 1)->state, RuleState::clear);
  EXPECT_EQ(flight.rule("vibration.clipping", 1), nullptr);
  EXPECT_NEAR(highest_of(flight.signal("vibration")->points), 3, 1e-3);
  EXPECT_NEAR(highest_of(flight.signal("vibration", 1)->points), 36, 1e-3);

  const RuleResult& second = report.rules.at(1);
  EXPECT_EQ(second.id, "vibration.high");
  EXPECT_EQ(second.instance, 1);
  ASSERT_EQ(second.state, RuleState::triggered);
  EXPECT_THAT(second.findings.at(0).evidence,
              testing::Contains(testing::Field(&Evidence::value, testing::DoubleNear(36, 1e-3))));
}

TEST(Instances, TheJsonNamesAllButTheFirst) {
  const auto json = nlohmann::json::parse(to_json(judge_sessions({session_with_second_imu(1.2)})));
  EXPECT_FALSE(json.at("rules").at(0).contains("instance"));
  EXPECT_EQ(json.at("rules").at(1).at("instance"), 1);
  std::vector<std::string> further;
  for (const nlohmann::json& signal : json.at("flights").at(0).at("signals")) {
    if (signal.contains("instance")) further.push_back(signal.at("id"));
  }
  EXPECT_THAT(further, testing::ElementsAre("vibration"));
}

TEST(Instances, AnOverrideHoldsForAll) {
  const Report report = judge_sessions({session_with_second_imu(1.2)}, {{"vibration.high", 40}});
  EXPECT_EQ(report.flights.at(0).rule("vibration.high", 1)->state, RuleState::clear);
}

TEST(Instances, OneThatAFlightLacksIsNotClearOverAll) {
  EXPECT_EQ(judge_sessions({session_with_second_imu(0.1)}).rules.at(1).state, RuleState::clear);
  const Report report = judge_sessions({session_with_second_imu(0.1), session_shaking_at(0.1)});
  EXPECT_EQ(report.rules.at(0).state, RuleState::clear);
  EXPECT_EQ(report.rules.at(1).instance, 1);
  EXPECT_EQ(report.rules.at(1).state, RuleState::unassessable);
}

TEST(Instances, ACauseNamesTheOneThatItRestsOn) {
  static constexpr Rule unregistered{
      .id = "unregistered", .signal = &signals::vibration, .threshold = 0};
  static constexpr CauseDefinition definition{.kind = CauseKind::vibration};
  Subject subject = subjects::vibration::subject;
  subject.find_causes = [](const Assessment& assessment, std::vector<Candidate>& candidates) {
    CauseBuilder builder(assessment, definition, "The second IMU shook");
    EXPECT_FALSE(builder.add_rule(unregistered));
    EXPECT_EQ(assessment.of(unregistered).result.state, RuleState::unassessable);
    EXPECT_FALSE(builder.add_rule({rules::vibration_high, 2}));
    EXPECT_FALSE(builder.add_rule(rules::vibration_high));
    EXPECT_TRUE(builder.add_rule({rules::vibration_high, 1}));
    builder.finish(candidates);
  };
  const Subject* const only[] = {&subject};
  const Report report = build_report({session_with_second_imu(1.2)}, only, {}, 1).value();
  const Cause& cause = report.causes.at(0);
  EXPECT_NEAR(cause.onset, fault_time, 0.3);
  EXPECT_EQ(cause.supporting.at(0).rule, "vibration.high");
  EXPECT_EQ(cause.supporting.at(0).instance, 1);
  EXPECT_EQ(
      nlohmann::json::parse(to_json(report)).at("causes").at(0).at("for").at(0).at("instance"), 1);
}

}  // namespace
}  // namespace mavloom::analysis
