#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "analysis/faults.hpp"

namespace mavloom::analysis {
namespace {

std::vector<Evidence> evidence_of(const Report& report) {
  std::vector<Evidence> all;
  const auto add_from = [&](const auto& claims) {
    for (const auto& claim : claims)
      all.insert(all.end(), claim.evidence.begin(), claim.evidence.end());
  };
  for (const RuleResult& rule : report.rules) add_from(rule.findings);
  for (const Cause& cause : report.causes) add_from(cause.supporting);
  for (const Cause& warning : report.warnings) add_from(warning.supporting);
  return all;
}

void expect_diagnosis(const ScriptedFault& fault, Dress dress) {
  const std::string bytes = log_of(dress, fault.script, fault.staging);
  const Report report = report_of(bytes);
  SCOPED_TRACE(report.files[0].format);
  for (const std::string_view id : fault.rules) {
    const RuleResult& rule = rule_in(report, id);
    ASSERT_EQ(rule.state, RuleState::triggered) << id << ": " << rule.reason;
    EXPECT_FALSE(rule.findings[0].evidence.empty()) << id;
  }
  const bool is_warning = report.causes.empty();
  ASSERT_EQ(is_warning ? "warn " + warnings_in(report) : causes_in(report), fault.cause);
  const Cause& first = (is_warning ? report.warnings : report.causes).at(0);
  EXPECT_NEAR(first.onset, fault_time, fault.onset_slack_s);
  EXPECT_FALSE(first.supporting[0].evidence.empty());
  EXPECT_FALSE(first.check.empty());
  for (const Mismatch& mismatch : verify(evidence_of(report), input_of(bytes).reader))
    ADD_FAILURE() << mismatch.reason;
}

class Diagnosis : public testing::TestWithParam<std::size_t> {};

TEST_P(Diagnosis, IsTheSameInEveryFormat) {
  const ScriptedFault& fault = scripted_faults()[GetParam()];
  for (const Dress dress : fault.dresses) expect_diagnosis(fault, dress);
}

INSTANTIATE_TEST_SUITE_P(Faults, Diagnosis,
                         testing::Range<std::size_t>(0, scripted_faults().size()),
                         [](const auto& each) {
                           return std::string(scripted_faults()[each.param].name);
                         });

// The second happens `delay` seconds after the first.
Script one_then_another(std::string_view first, std::string_view second, double delay) {
  return [=](Moment& now) {
    script_of(second)(now);
    now.time += delay;
    script_of(first)(now);
    now.time -= delay;
  };
}

TEST(Causes, WhatFollowsAnImpactIsASymptom) {
  const Report report = report_of(log_of(Dress::dataflash, script_of("dead_motor")));
  EXPECT_TRUE(rule_in(report, "vibration.severe").findings.at(0).is_symptom);
  EXPECT_FALSE(rule_in(report, "motor.ceiling").findings.at(0).is_symptom);
}

TEST(Causes, ATurnJustBeforeAMotorFailsIsNotItsOnset) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    script_of("dead_motor")(now);
    if (now.is_in(fault_time - 2.1, fault_time - 1.7)) now.motors[1] += 150;
  }));
  EXPECT_NEAR(report.causes.at(0).onset, fault_time, 0.1);
}

TEST(Causes, AreRankedByOnset) {
  EXPECT_EQ(causes_in(report_of(log_of(Dress::ulog, one_then_another("rc", "gps_loss", 5)))),
            "rc, gps");
  const Report report = report_of(log_of(Dress::ulog, one_then_another("gps_loss", "rc", 5)));
  ASSERT_EQ(causes_in(report), "gps, rc");
  EXPECT_FALSE(report.causes[0].ties_with_next);
  EXPECT_EQ(report.causes[1].against.back().text, "Another fault (gps) began 5.0 s earlier");
}

TEST(Causes, OnsetsInOneSampleIntervalCannotBeOrdered) {
  const Report report = report_of(log_of(Dress::ulog, one_then_another("gps_loss", "rc", 0)));
  ASSERT_EQ(report.causes.size(), 2U);
  EXPECT_TRUE(report.causes[0].ties_with_next);
}

TEST(Causes, AWeakLinkThatTheAircraftIgnoredComesLast) {
  EXPECT_EQ(
      causes_in(report_of(log_of(Dress::tlog, one_then_another("weak_link", "gps_loss", 12)))),
      "gps, link");
}

TEST(Causes, ALinkThatWasAlwaysLossyIsNone) {
  const Report report = report_of(log_of(Dress::tlog, [](Moment& now) { now.frame_loss = 0.6; }));
  EXPECT_EQ(rule_in(report, "link.weak").state, RuleState::triggered);
  EXPECT_EQ(causes_in(report), "");
}

TEST(Causes, AFadeFromWhichTheLinkRecoversIsNone) {
  const Report report = report_of(
      log_of(Dress::tlog, [](Moment& now) { now.frame_loss = now.is_faulty(10) ? 0.7 : 0; }));
  EXPECT_EQ(rule_in(report, "link.weak").state, RuleState::triggered);
  EXPECT_EQ(causes_in(report), "");
}

TEST(Causes, APauseInTheRecordingIsNoLostLink) {
  const auto warnings_if = [](bool station_goes_on) {
    return warnings_in(report_of(log_of(Dress::tlog, [&](Moment& now) {
      now.frame_loss = now.is_faulty() ? 1 : 0;
      now.station_is_logged = station_goes_on || !now.is_faulty();
    })));
  };
  EXPECT_EQ(warnings_if(true), "link");
  EXPECT_EQ(warnings_if(false), "");
}

TEST(Causes, OffsetWeightAndTwistedMountsBlameNoMotor) {
  for (const int partner : {1, 2}) {
    const Report report = report_of(log_of(Dress::dataflash, [&](Moment& now) {
      for (const int motor : {0, partner}) now.motors[motor] += now.throttle > 0 ? 200 : 0;
    }));
    EXPECT_EQ(rule_in(report, "motor.imbalance").state, RuleState::triggered);
    EXPECT_EQ(causes_in(report), "");
  }
}

// What a mixer commands when one of `count` motors, evenly spaced and turning alternately, loses a
// share of its thrust.
Script weaken(int weak, int count, double loss) {
  return [=](Moment& now) {
    if (now.time < fault_time || now.throttle == 0) return;
    constexpr double hover = 0.28;
    const double lost = loss * hover / (1 - 4 * loss / count);
    for (int motor = 0; motor < count; ++motor) {
      const int apart = motor + 1 - weak;
      const double part =
          1 + 2 * std::cos(2 * std::numbers::pi * apart / count) + (apart % 2 == 0 ? 1 : -1);
      const double thrust = hover + lost * part / count;
      const double share = (std::sqrt(0.35 * 0.35 + 4 * 0.65 * std::max(thrust, 0.0)) - 0.35) / 1.3;
      now.motors[motor] = std::round(1150 + 800 * std::min(share, 1.0));
    }
  };
}

TEST(Causes, NameTheMotorOfAHexacopterOrOctocopterThatFliesOn) {
  for (const auto& [dress, count, motor, loss] : {std::tuple(Dress::tlog, 6, 5, 1.0),
                                                  {Dress::dataflash, 6, 6, 0.3},
                                                  {Dress::dataflash, 8, 7, 1.0},
                                                  {Dress::ulog, 8, 2, 0.4}}) {
    const Report report =
        report_of(log_of(dress, weaken(motor, count, loss), {.mav_type = count == 6 ? 13 : 14}));
    ASSERT_EQ(causes_in(report), "motor " + std::to_string(motor));
    EXPECT_NEAR(report.causes[0].onset, fault_time, 1);
  }
}

TEST(Causes, PX4sWarningLevelOfVibrationCountsOnlyIfItComesInFlight) {
  const auto causes_from = [](double start) {
    return causes_in(report_of(
        log_of(Dress::ulog, [=](Moment& now) { now.vibration = now.time >= start ? 1.3 : 0.2; })));
  };
  EXPECT_EQ(causes_from(fault_time), "vibration");
  EXPECT_EQ(causes_from(14), "");
}

TEST(Causes, ACrashWithNoSignBeforeItIsUnknown) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.time >= fault_time) now.roll = 120;
    now.fall_from(fault_time);
  }));
  EXPECT_EQ(causes_in(report), "unknown");
}

void stop_at_fault(Moment& now) { now.is_logged = now.time < fault_time; }

Result<Report> joined(const Script& received, const Script& onboard) {
  const std::string tlog = log_of(Dress::tlog, received);
  const std::string bin = log_of(Dress::dataflash, onboard);
  return analyze_joined(input_of(tlog), input_of(bin));
}

TEST(Joining, TellsLostPowerFromALostLinkAndFromAFullCard) {
  EXPECT_EQ(report_of(log_of(Dress::tlog, stop_at_fault)).causes.at(0).confidence,
            Confidence::possible);
  for (const auto& [onboard, cause] :
       {std::pair(Script(stop_at_fault), "power"), {Script(), "link"}}) {
    const Report report = joined(stop_at_fault, onboard).value();
    ASSERT_EQ(causes_in(report), cause);
    EXPECT_EQ(report.causes[0].confidence, Confidence::likely);
    EXPECT_NEAR(report.causes[0].onset, fault_time, 0.5);
  }
  EXPECT_EQ(causes_in(joined({}, stop_at_fault).value()), "");
}

TEST(Joining, FillsInWhatOnlyTheTlogHas) {
  const Report report = joined({}, {}).value();
  EXPECT_EQ(report.flights.size(), 1U);
  EXPECT_EQ(rule_in(report, "link.loss").state, RuleState::clear);
  EXPECT_EQ(rule_in(report, "link.weak").state, RuleState::clear);
}

TEST(Joining, RefusesLogsOfDifferentFlights) {
  EXPECT_THAT(joined({}, [](Moment& now) { now.roll *= -8; }).error().message,
              testing::HasSubstr("not of the same boot"));
}

TEST(Flights, HavePhasesModesAndTexts) {
  for (const Dress dress : all_dresses) {
    const Report report = report_of(log_of(dress, script_of("rc")));
    const Flight& flight = report.flights.at(0);
    EXPECT_NEAR(flight.armed.begin, arming_time, 0.01);
    EXPECT_NEAR(flight.armed.end, disarming_time, 0.01);
    std::vector<std::string_view> phases;
    phases.reserve(flight.phases.size());
    for (const Phase& phase : flight.phases) phases.push_back(name_of(phase.kind));
    EXPECT_THAT(phases, testing::ElementsAre("ground", "takeoff", "airborne", "landing", "ground"));
    EXPECT_EQ(report.sessions[0].modes.at(0).name, dress == Dress::ulog ? "POSITION" : "LOITER");
    EXPECT_EQ(report.sessions[0].notices.back().text, "Radio Failsafe");
  }
}

TEST(Flights, OfSeveralBootsAndVehiclesAreJudgedApart) {
  const Report report = report_of(
      log_of(Dress::tlog) + log_of(Dress::tlog, script_of("gps_loss"), {.later_by = 100}) +
      log_of(Dress::tlog, script_of("dead_motor"), {.system = 2, .later_by = 200}));
  ASSERT_EQ(report.flights.size(), 3U);
  EXPECT_TRUE(report.flights[0].causes.empty());
  ASSERT_EQ(causes_in(report), "motor 2, gps");
  EXPECT_EQ(report.sessions[report.flights[report.causes[0].flight].session].source->system, 2);
}

TEST(Flights, SharedBetweenThreadsKeepTheirOrder) {
  // Only a large log is given threads, and zeros are the quickest to read.
  const std::string bytes =
      log_of(Dress::dataflash, script_of("gps_loss")) + log_of(Dress::dataflash) +
      log_of(Dress::dataflash, script_of("dead_motor")) + std::string(std::size_t{8} << 20U, '\0');
  const Report report = report_of(bytes);
  ASSERT_EQ(causes_in(report), "motor 2, gps");
  EXPECT_EQ(report.causes[0].flight, 2U);
  EXPECT_EQ(report.flights.at(2).session, 2U);
  EXPECT_EQ(report.files[0].sha256, sha256_of(input_of(bytes).reader));
}

}  // namespace
}  // namespace mavloom::analysis
