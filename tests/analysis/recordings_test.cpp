// ArduCopter's own flights with known faults, and public logs.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "scripted_flight.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

std::string recording(const std::string& name) {
  return test::read_text(test::shared_path("ardupilot/flights/" + name));
}

double injection_time(std::string_view name) {
  const auto truth = nlohmann::json::parse(recording("truth.json"));
  for (const nlohmann::json& flight : truth.at("flights")) {
    if (flight.at("name") == name) return flight.at("injection").at("boot_ms").get<double>() / 1000;
  }
  throw std::logic_error("no such flight");
}

struct KnownFlight {
  std::string name;
  std::string cause;
};

void expect_fast_rules(const Report& report, RuleState state) {
  for (const std::string_view id : {"attitude.tracking", "attitude.upset"}) {
    const RuleResult& rule = rule_in(report, id);
    EXPECT_EQ(rule.state, state) << id;
    EXPECT_EQ(rule.needs.starts_with("ATTITUDE"), state == RuleState::unassessable) << rule.needs;
  }
  EXPECT_EQ(rule_in(report, "vibration.high").state, RuleState::clear);
}

class ArduCopter : public testing::TestWithParam<KnownFlight> {};

TEST_P(ArduCopter, HasItsCauseInBothLogs) {
  SKIP_WITHOUT_SHARED();
  const auto& [name, cause] = GetParam();
  for (const char* extension : {".bin", ".tlog"}) {
    SCOPED_TRACE(extension);
    const Report report = report_of(recording(name + extension));
    ASSERT_EQ(causes_in(report), cause);
    if (name + extension == "healthy.tlog") expect_fast_rules(report, RuleState::clear);
    if (name + extension == "healthy_2hz.tlog") expect_fast_rules(report, RuleState::unassessable);
    if (cause.empty()) continue;
    EXPECT_GE(report.causes[0].onset, injection_time(name) - 2);
    EXPECT_LE(report.causes[0].onset, injection_time(name) + 15);
  }
}

INSTANTIATE_TEST_SUITE_P(Flights, ArduCopter,
                         testing::ValuesIn(std::vector<KnownFlight>{
                             {"battery", "battery"},
                             {"compass", "compass"},
                             {"compass_from_takeoff", "compass"},
                             {"gps_glitch", "gps"},
                             {"gps_loss", "gps"},
                             {"healthy", ""},
                             {"healthy_2hz", ""},
                             {"healthy_mavlink1", ""},
                             {"motor_failure", "motor 1"},
                             {"rc_loss", "rc"},
                             {"vibration", "vibration"},
                             {"wind", ""}}),
                         [](const auto& each) { return each.param.name; });

TEST(Recordings, OnlyThoseOfOneFlightAreJoined) {
  SKIP_WITHOUT_SHARED();
  const std::string onboard = recording("motor_failure.bin");
  const std::string received = recording("motor_failure.tlog");
  const Report report = analyze_joined(input_of(onboard), input_of(received)).value();
  EXPECT_EQ(report.flights.size(), 1U);
  EXPECT_EQ(causes_in(report), "motor 1");
  const std::string other = recording("gps_loss.tlog");
  EXPECT_FALSE(analyze_joined(input_of(onboard), input_of(other)));
}

struct PublicLog {
  std::string path;
  std::string causes;
};

class Corpus : public testing::TestWithParam<PublicLog> {};

TEST_P(Corpus, HasTheCausesThatItsDataShow) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(causes_in(report_of(test::read_text(test::shared_path("corpus/" + GetParam().path)))),
            GetParam().causes);
}

// Model-labelled; bench/README.md gives the reasons.
INSTANTIATE_TEST_SUITE_P(Logs, Corpus,
                         testing::ValuesIn(std::vector<PublicLog>{
                             {"dataflash/copter30-heli-brownout.log", "power, estimator"},
                             {"dataflash/copter30-underpowered.log", "thrust, battery"},
                             {"dataflash/copter31-nan.log", "unknown"},
                             {"dataflash/copter315-px4.log", ""},
                             {"dataflash/copter32-2014.bin", ""},
                             {"dataflash/copter33-2015-crash.bin", "unknown"},
                             {"dataflash/copter45-tip-over.bin", "compass, unknown"},
                             {"dataflash/copter46-batch-80k.bin", ""},
                             {"dataflash/plane38-64k-cut.bin", ""},
                             {"dataflash/sub41-no-gps.bin", ""},
                             {"tlog/autotest-2025-rover-sitl-noise.tlog", ""},
                             {"tlog/mavproxy-2014-px4-component241.tlog", ""},
                             {"tlog/mavproxy-2015-copter-sik-battery.tlog",
                              "battery, vibration, battery, battery, battery"},
                             {"tlog/mavproxy-2016-copter-misnamed.log", ""},
                             {"tlog/mavproxy-2016-plane-mixed.tlog", ""},
                             {"tlog/mavproxy-2021-sub-short.tlog", ""},
                             {"tlog/mavproxy-2022-copter-multi.tlog", ""},
                             {"tlog/mavproxy-2022-px4-plane-sik.tlog", ""},
                             {"tlog/mp-2012-plane-sik.tlog", "link"},
                             {"tlog/mp-2013-copter-sik-cut.tlog", ""},
                             {"tlog/qgc-2023-sub-bad-crc.tlog", ""},
                             {"tlog/sitl-2018-quadplane.tlog", ""},
                             {"ulog/appended-hardfault.ulg", ""},
                             {"ulog/quad-ekf-switch.ulg", ""},
                             {"ulog/sitl-events.ulg", ""},
                             {"ulog/sitl-tagged-defaults.ulg", ""},
                             {"ulog/v0-dropouts.ulg", ""},
                             {"ulog/v0-sitl-cut.ulg", "power"},
                             {"ulog/vtol-dropout-sync.ulg", ""},
                         }),
                         [](const auto& each) {
                           std::string name = each.param.path;
                           std::ranges::replace_if(
                               name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

}  // namespace
}  // namespace mavloom::analysis
