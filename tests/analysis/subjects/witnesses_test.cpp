// A sensor, a text or a land detector is checked before it is believed.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "analysis/faults.hpp"

namespace mavloom::analysis {
namespace {

using testing::HasSubstr;

TEST(Witnesses, ALowBatteryIsNotBelievedOfAVoltageThatIsNoBatterys) {
  const auto report_at = [](double volts, double rise, const std::string& text) {
    return report_of(log_of(Dress::dataflash, [&](Moment& now) {
      now.voltage = volts + rise * now.time / 70;
      if (now.is_in(fault_time, fault_time + 0.05)) now.text = text;
    }));
  };
  for (const Report& report :
       {report_at(0.05, 0, "Low Battery"), report_at(5.8, 0.2, "Low Battery"),
        report_at(0, 0, "Low Battery 0.05V Used 0 mAh")}) {
    EXPECT_EQ(causes_in(report), "");
    ASSERT_EQ(warnings_in(report), "battery");
    EXPECT_THAT(report.warnings[0].summary, HasSubstr("monitor"));
  }
  EXPECT_EQ(causes_in(report_at(14.5, -1, "Low Battery")), "battery");
}

TEST(Witnesses, AHeightOfElevenMetresAtRestIsTheGround) {
  const std::string whole = log_of(Dress::dataflash, [](Moment& now) { now.height_error = 11; });
  const Report report =
      report_of(filtered(whole, [](auto, double time) { return time > arming_time + 0.1; }));
  EXPECT_EQ(causes_in(report), "");
  EXPECT_THAT(report.flights.at(0).story, HasSubstr("up to 18 m"));
}

TEST(Witnesses, TheThrustOnTheGroundIsNoBaseline) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (!now.is_in(13.5, 30)) return;
    now.motors = {1250, 1250, 1250, 1250};
    now.height = now.height_error = 1.5;
    now.climb = 0;
  }));
  EXPECT_NE(rule_in(report, "thrust.step").state, RuleState::triggered);
}

TEST(Witnesses, AnEstimateThatSinksWhileTheBarometerClimbsIsNoLackOfThrust) {
  const Report report = report_of(log_of(Dress::dataflash, script_of("wrong_height")));
  EXPECT_NE(rule_in(report, "thrust.loss").state, RuleState::triggered);
  EXPECT_EQ(causes_in(report), "estimator");
}

TEST(Witnesses, AGpsHeightThatWandersAloneBlamesNoBarometer) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    now.height_error = now.time / 2;
    now.barometer_error += now.height_error;
    now.height -= now.time / 2;
  }));
  EXPECT_EQ(causes_in(report) + warnings_in(report), "");
}

TEST(Witnesses, ALandingInTheAirOutranksTheVibrationThatItHadFlownWith) {
  const Report report = report_of(log_of(Dress::ulog, [](Moment& now) {
    now.vibration = now.is_flying ? 4 : 0.1;
    script_of("landed_in_air")(now);
  }));
  EXPECT_EQ(causes_in(report), "land_detector");
  EXPECT_EQ(warnings_in(report), "vibration");
}

TEST(Witnesses, ARunThatNeverMovesIsNoFlightWhateverTheLandDetectorSays) {
  for (const Dress dress : all_dresses) {
    const Report report = report_of(log_of(dress, [](Moment& now) {
      now.height = now.climb = now.roll = 0;
      if (now.throttle > 0) now.motors = {1150, 1950, 1600, 1600};
    }));
    EXPECT_EQ(report.flights.at(0).outcome, Outcome::not_flown);
    EXPECT_EQ(causes_in(report), "");
  }
}

TEST(Witnesses, ASecondArmingBeginsAFlightWhereNoDisarmingIsLogged) {
  const std::string whole = log_of(
      Dress::dataflash, [](Moment& now) { now.is_armed = now.is_armed && !now.is_in(30, 30.2); });
  // The events of that moment are the landing and the disarming.
  const Report report = report_of(filtered(whole, [](std::string_view type, double time) {
    return type != "EV" || std::abs(time - 30) > 0.01;
  }));
  ASSERT_EQ(report.flights.size(), 2U);
  EXPECT_NEAR(report.flights[1].armed.begin, 30.2, 0.01);
}

TEST(Witnesses, AnyErrorCountsUnlessItIsKnownToBeHarmless) {
  const auto verdict_on = [](double subsystem) {
    const Report report = report_of(log_of(Dress::dataflash, [&](Moment& now) {
      now.error = now.is_in(fault_time, fault_time + 0.05) ? subsystem : 0;
    }));
    EXPECT_EQ(rule_in(report, "autopilot.report").state == RuleState::triggered, subsystem != 10);
    return causes_in(report) + "/" + warnings_in(report);
  };
  EXPECT_EQ(verdict_on(18), "barometer/");
  EXPECT_EQ(verdict_on(19), "processor/");
  EXPECT_EQ(verdict_on(27), "leak/");
  EXPECT_EQ(verdict_on(30), "/processor");
  EXPECT_EQ(verdict_on(99), "/unknown");
  EXPECT_EQ(verdict_on(10), "/");
}

TEST(Witnesses, ATextMeansWhatItSaysAndHidesNoLaterFault) {
  const auto causes_with = [](const char* text) {
    return causes_in(report_of(log_of(Dress::dataflash,
                                      [&](Moment& now) {
                                        script_of("gps_loss")(now);
                                        if (now.is_in(22, 22.05)) now.text = text;
                                      },
                                      {.mav_type = plane_type})));
  };
  for (const char* text : {"Attitude failure (roll)", "Airspeed sensor calibrated",
                           "Battery 2 is low 0.05V", "Fuel is low now"})
    EXPECT_EQ(causes_with(text), "gps") << text;
  EXPECT_EQ(causes_with("Airspeed sensor 1 failure. Disabling"), "airspeed, gps");
  EXPECT_EQ(causes_with("Failsafe. Long event on: type=2/reason=3"), "rc, gps");
}

TEST(Witnesses, AHeightFromARangefinderMayFollowTheTerrain) {
  const Script over_a_cliff = [](Moment& now) { now.height_error = now.is_faulty() ? 14 : 0; };
  EXPECT_EQ(causes_in(report_of(log_of(Dress::dataflash, over_a_cliff))), "estimator");
  EXPECT_EQ(causes_in(report_of(
                log_of(Dress::dataflash, over_a_cliff, {.parameters = {{"EK3_SRC1_POSZ", 2}}}))),
            "");
}

TEST(Witnesses, WhatOnlyAnInjectionSaysIsNoEvidence) {
  for (const char* text :
       {"[failure] inject failure unit: motor (101), type: off", "SIM Hit ground at 13.2 m/s"}) {
    const Report report = report_of(
        log_of(Dress::ulog, [&](Moment& now) { now.text = now.is_faulty(0.05) ? text : ""; }));
    EXPECT_EQ(causes_in(report) + warnings_in(report), "");
  }
}

}  // namespace
}  // namespace mavloom::analysis
