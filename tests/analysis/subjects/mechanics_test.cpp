// The first moments of an upset tell a lost motor from a blow, a command and a tip-over.

#include <gmock/gmock.h>

#include <cmath>

#include "analysis/faults.hpp"

namespace mavloom::analysis {
namespace {

using testing::HasSubstr;

// From the fault on it turns at these rates, tumbles and falls. Its commands stay those of a hover.
Script tumble(double roll, double pitch, double yaw, double lift_g = 0.75) {
  return [=](Moment& now) {
    if (now.time < fault_time) return;
    now.fall_from(fault_time + 0.5);
    now.roll = std::min(200 * (now.time - fault_time), 150.0);
    if (now.height == 0) return;
    now.rates = {roll, pitch, yaw};
    now.lift_g = lift_g;
  };
}

Report report_of_frame(const Script& script, double frame_type) {
  return report_of(log_of(Dress::dataflash, script, {.parameters = {{"FRAME_TYPE", frame_type}}}));
}

TEST(Mechanics, TheCornerThatDropsAndTheYawNameTheMotorOfEachLayout) {
  constexpr double x = 1;
  constexpr double plus = 0;
  constexpr double betaflight = 12;
  EXPECT_EQ(causes_in(report_of_frame(tumble(100, -100, -40), x)), "motor 1");
  EXPECT_EQ(causes_in(report_of_frame(tumble(-100, 100, -40), x)), "motor 2");
  EXPECT_EQ(causes_in(report_of_frame(tumble(-100, -100, 40), x)), "motor 3");
  EXPECT_EQ(causes_in(report_of_frame(tumble(100, 100, 40), x)), "motor 4");
  EXPECT_EQ(causes_in(report_of_frame(tumble(0, -140, 40), plus)), "motor 3");
  EXPECT_EQ(causes_in(report_of_frame(tumble(100, 100, 40), betaflight)), "motor 1");
}

TEST(Mechanics, WithoutTheLayoutOnlyThePlaceIsNamed) {
  const Report report = report_of(log_of(Dress::ulog, tumble(100, 100, 40)));
  ASSERT_EQ(causes_in(report), "motor");
  EXPECT_THAT(report.causes[0].summary, HasSubstr("rear right"));
  EXPECT_THAT(report.causes[0].supporting.at(0).text,
              HasSubstr("rolled right, pitched up, yawed right, lost"));
}

TEST(Mechanics, ABlowOrACommandThatComesFirstClearsTheMotors) {
  const auto summary_with = [](const Script& first) {
    const Report report = report_of_frame(
        [&](Moment& now) {
          tumble(100, 100, 40)(now);
          first(now);
        },
        1);
    EXPECT_EQ(causes_in(report), "unknown");
    return report.causes.at(0).summary;
  };
  EXPECT_THAT(summary_with([](Moment& now) { now.forward_g = now.is_faulty(0.05) ? -6 : 0; }),
              HasSubstr("struck"));
  EXPECT_THAT(summary_with([](Moment& now) {
                if (now.is_in(fault_time - 0.3, 40)) now.motors = {1500, 1500, 1750, 1250};
              }),
              HasSubstr("told to"));
  EXPECT_THAT(
      summary_with([](Moment& now) { now.throttle *= now.time < fault_time - 0.3 ? 1 : 0; }),
      HasSubstr("throttle"));
}

TEST(Mechanics, AnEstimateThatDipsBelowTheGroundHidesNoImpact) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    now.fall_from(fault_time);
    if (now.is_in(fault_time + 2, fault_time + 5)) now.height_error = -3;
  }));
  ASSERT_EQ(rule_in(report, "crash.impact").state, RuleState::triggered);
  EXPECT_NEAR(rule_in(report, "crash.impact").findings[0].span.end, fault_time + 2, 0.3);
}

TEST(Mechanics, ACommandThatLiesFlatBelowItsSetCeilingIsAtItsCeiling) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_faulty(4))
      now.motors = {std::round(1500 + 20 * std::sin(9 * now.time)), 1500, 1200, 1850};
  }));
  EXPECT_EQ(rule_in(report, "motor.ceiling").state, RuleState::triggered);
  EXPECT_EQ(causes_in(report), "motor 4");
}

TEST(Mechanics, AMotorThatLeadsOnlyThroughATurnIsAWarning) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_in(25, 33)) now.motors[3] += 250;
  }));
  EXPECT_EQ(rule_in(report, "motor.weak").state, RuleState::triggered);
  EXPECT_EQ(causes_in(report), "");
}

TEST(Mechanics, DShotAndCanOutputsAreNoMicroseconds) {
  for (const double full : {1999, 8191}) {
    SCOPED_TRACE(full);
    const Report weak =
        report_of(log_of(Dress::ulog, script_of("weak_motor"), {.full_output = full}));
    EXPECT_EQ(causes_in(weak), "motor 3");
    const Report sound = report_of(log_of(Dress::ulog, {}, {.full_output = full}));
    EXPECT_EQ(rule_in(sound, "motor.ceiling").state, RuleState::clear);
    EXPECT_EQ(rule_in(sound, "motor.weak").state, RuleState::clear);
  }
}

TEST(Mechanics, WhatThePilotAsksForIsNoFault) {
  const auto causes_with = [](const Script& script) {
    return causes_in(report_of(log_of(Dress::dataflash, script)));
  };
  EXPECT_EQ(causes_with([](Moment& now) {
              if (!now.is_faulty()) return;
              now.target_roll = 20 * std::sin(8 * now.time);
              now.roll = 18 * std::sin(8 * (now.time - 0.12));
            }),
            "");
  EXPECT_EQ(causes_with([](Moment& now) { now.rates[2] = now.is_faulty(2) ? 360 : 0; }), "");
  EXPECT_EQ(causes_with([](Moment& now) {
              if (now.is_faulty(7)) now.roll = now.target_roll = 65;
            }),
            "");
}

TEST(Mechanics, ABriefUpsetJustBeforeALogIsCutIsNoAccident) {
  const std::string whole = log_of(Dress::dataflash, [](Moment& now) {
    if (!now.is_faulty(0.8)) return;
    now.roll = 45;
    now.rates = {100, 100, 40};
  });
  EXPECT_EQ(causes_in(report_of(
                filtered(whole, [](auto, double time) { return time < fault_time + 3; }))),
            "");
}

TEST(Mechanics, APlaneWithoutAnySpeedIsNotSeenToStall) {
  const Report report = report_of(log_of(Dress::dataflash,
                                         [](Moment& now) {
                                           now.airspeed = now.ground_speed = 0;
                                           now.fix = 1;
                                         },
                                         {.mav_type = plane_type}));
  EXPECT_EQ(causes_in(report), "");
  EXPECT_EQ(rule_in(report, "wing.stall").state, RuleState::unassessable);
}

TEST(Mechanics, ATailsitterOnItsWingIsNotOutOfControl) {
  const Report report =
      report_of(log_of(Dress::tlog, [](Moment& now) { now.pitch = -85; }, {.mav_type = vtol_type}));
  EXPECT_EQ(causes_in(report) + warnings_in(report), "");
}

TEST(Mechanics, APlaneThatRollsFromOneFullBankToTheOtherIsInControl) {
  const Report report = report_of(log_of(Dress::dataflash,
                                         [](Moment& now) {
                                           if (!now.is_faulty(16)) return;
                                           const double since = std::fmod(now.time - fault_time, 8);
                                           now.target_roll = since < 4 ? 65 : -65;
                                           now.roll = since < 4
                                                          ? std::min(-65 + 90 * since, 65.0)
                                                          : std::max(65 - 90 * (since - 4), -65.0);
                                         },
                                         {.mav_type = plane_type}));
  EXPECT_EQ(causes_in(report), "");
  EXPECT_NE(rule_in(report, "control.tracking").state, RuleState::triggered);
}

}  // namespace
}  // namespace mavloom::analysis
