// Real flights, and flights of the real autopilots' simulators, against their labels.

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "mavloom/base/text.hpp"
#include "scripted_flight.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

using testing::Contains;
using testing::Field;

Report shared_report(const std::string& path) {
  return report_of(test::read_text(test::shared_path(path)));
}

void expect_label(const Report& report, bool flew, std::string_view label) {
  if (!flew) {
    EXPECT_THAT(report.flights, testing::Each(Field(&Flight::flew, false)));
  }
  if (!flew || label == "none") {
    EXPECT_EQ(causes_in(report), "");
  } else if (label != "unknown") {
    ASSERT_FALSE(report.causes.empty());
    EXPECT_THAT(base::split(label, '|'), Contains(name_of(report.causes[0].kind)));
  }
}

class Labels : public testing::TestWithParam<std::string> {};

TEST_P(Labels, GiveEachLogsFirstCause) {
  SKIP_WITHOUT_SHARED();
  const std::string table = test::read_text(test::shared_path(GetParam() + "/labels.tsv"));
  int judged = 0;
  for (const std::string_view line : base::split(table, '\n')) {
    const std::vector<std::string_view> cells = base::split(line, '\t');
    if (cells.size() < 5) continue;
    const std::string path = GetParam() + '/' + std::string(cells[0]);
    // Logs without a clear licence are only listed.
    if (!std::filesystem::exists(test::shared_path(path))) continue;
    SCOPED_TRACE(path);
    expect_label(shared_report(path), cells[3] == "yes", cells[4]);
    ++judged;
  }
  EXPECT_GE(judged, 15);
}

INSTANTIATE_TEST_SUITE_P(Tables, Labels,
                         testing::Values("real-flights", "ardupilot/more-flights", "px4/flights"),
                         [](const auto& each) {
                           return each.param == "real-flights"
                                      ? "real"
                                      : each.param.substr(0, each.param.find('/'));
                         });

TEST(LabelledFlights, WhatWasOnlyOutOfBoundsIsStillShown) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(shared_report("real-flights/quiver-129-ok.bin").warnings,
              Contains(Field(&Cause::kind, CauseKind::compass)));
  EXPECT_THAT(shared_report("real-flights/mercy-82-ok.ulg").warnings,
              Contains(Field(&Cause::kind, CauseKind::vibration)));
}

TEST(LabelledFlights, ASpinWithoutCommandsIsAMotorAndItsSagNoBattery) {
  SKIP_WITHOUT_SHARED();
  const Report report = shared_report("real-flights/rfly-1025-5-rotor-cut.ulg");
  ASSERT_EQ(causes_in(report), "motor 1");
  EXPECT_NEAR(report.causes[0].onset, 509.5, 0.3);
}

TEST(LabelledFlights, AVtolIsJudgedByPhase) {
  SKIP_WITHOUT_SHARED();
  for (const char* path :
       {"ardupilot/more-flights/quadplane-healthy.bin", "px4/flights/vtol_healthy.tlog"}) {
    const Report report = shared_report(path);
    EXPECT_EQ(name_of(report.sessions.at(0).vehicle), "vtol");
    for (const PhaseKind kind : {PhaseKind::hover, PhaseKind::transition, PhaseKind::cruise})
      EXPECT_THAT(report.flights.at(0).phases, Contains(Field(&Phase::kind, kind))) << path;
  }
  EXPECT_EQ(causes_in(shared_report("ardupilot/more-flights/quadplane-liftmotor.bin")), "motor 1");
}

TEST(LabelledFlights, TheForwardThrottleOfAPx4VtolIsItsPushers) {
  SKIP_WITHOUT_SHARED();
  const Report report = shared_report("px4/flights/vtol_healthy.ulg");
  const Signal* throttle = report.flights.at(0).signal("throttle.forward");
  ASSERT_NE(throttle, nullptr);
  EXPECT_EQ(throttle->points.front().value, 0);
  EXPECT_NEAR(std::ranges::max(throttle->points, {}, &Point::value).value, 78, 1);
}

TEST(LabelledFlights, TheTimeOnTheGroundAfterAnImpactIsNotFlown) {
  SKIP_WITHOUT_SHARED();
  EXPECT_THAT(shared_report("ardupilot/flights/motor_failure.bin").flights.at(0).story,
              testing::StartsWith("It flew for 26 s"));
}

TEST(LabelledFlights, AnOscillationBlamesNoMotor) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(causes_in(shared_report("px4/flights/quad_gains_roll.tlog")), "tuning");
}

TEST(LabelledFlights, JoinedLogsKeepTheirCause) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [name, cause] : {std::pair("quad_gps_off", "gps"),
                                    {"quad_rc_loss", "rc"},
                                    {"quad_link_loss", "link"},
                                    {"quad_motor1_off", "motor 1"},
                                    {"vtol_healthy", ""}}) {
    const std::string path = test::shared_path(std::string("px4/flights/") + name);
    const std::string tlog = test::read_text(path + ".tlog");
    const std::string ulog = test::read_text(path + ".ulg");
    EXPECT_EQ(causes_in(analyze_joined(input_of(tlog), input_of(ulog)).value()), cause) << name;
  }
}

}  // namespace
}  // namespace mavloom::analysis
