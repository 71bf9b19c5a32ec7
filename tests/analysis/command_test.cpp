#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "faults.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace mavloom::analysis {
namespace {

class AnalyzeCommand : public testing::Test {
 protected:
  static test::Finished run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "analyze");
    return test::run_mavloom(arguments);
  }
  static nlohmann::json json_of(std::vector<std::string> arguments) {
    arguments.emplace_back("--json");
    return nlohmann::json::parse(run(std::move(arguments)).out);
  }
  static auto says(const std::string& text) { return testing::HasSubstr(text); }

  test::Finished verify_against(const nlohmann::json& report, const std::string& log) const {
    return run({"--verify", folder_.write("report.json", report.dump()), log});
  }

  test::TempFolder folder_;
  std::string crash_ =
      folder_.write("crash.bin", log_of(Dress::dataflash, script_of("dead_motor")));
};

TEST_F(AnalyzeCommand, NamesTheMotorInTextAndJson) {
  EXPECT_THAT(run({crash_}).out, says("Cause 1: motor 2 at 35.0 s"));
  const nlohmann::json report = json_of({crash_});
  const nlohmann::json& cause = report.at("causes").at(0);
  EXPECT_EQ(cause.at("kind"), "motor");
  EXPECT_EQ(cause.at("motor"), 2);
  EXPECT_EQ(cause.at("onset_boot_ms"), 35'000);
  EXPECT_GT(cause.at("evidence").at(0).at("length"), 0);
  EXPECT_EQ(report.at("rules").size(), rule_definitions().size());
}

TEST_F(AnalyzeCommand, NamesTheSeverityOfANotice) {
  const std::string log = log_of(Dress::tlog, [](Moment& now) {
    if (now.is_in(36, 36.05)) now.text = "Potential thrust loss";
  });
  const nlohmann::json report = json_of({folder_.write("warned.tlog", log)});
  EXPECT_EQ(report.at("sessions").at(0).at("notices").back().at("severity"), "warning");
}

TEST_F(AnalyzeCommand, VerifiesItsOwnReportAndNoAlteredOne) {
  const nlohmann::json report = json_of({crash_});
  EXPECT_EQ(verify_against(report, crash_).status, 0);
  const std::pair<const char*, nlohmann::json> changes[] = {
      {"/causes/0/evidence/0/value", 1500},
      {"/causes/0/evidence/0/offset", 1},
      {"/causes/0/evidence/0/length", 1},
      {"/causes/0/evidence/0/field", "C9"},
      {"/causes/0/evidence/0/message", "ATT"},
      {"/sessions/0/notices/0/evidence/text", "x"},
      {"/files/0/sha256", "00"}};
  for (const auto& [place, value] : changes) {
    nlohmann::json altered = report;
    altered.at(nlohmann::json::json_pointer(place)) = value;
    EXPECT_EQ(verify_against(altered, crash_).status, 1) << place;
  }
  EXPECT_THAT(verify_against({{"version", 1}}, crash_).err, says("is not one report"));
}

TEST_F(AnalyzeCommand, VerifiesNoAlteredLog) {
  const nlohmann::json report = json_of({crash_});
  const nlohmann::json& quoted = report.at("causes").at(0).at("evidence").at(0);
  constexpr std::size_t last_byte_of_c4 = 3 + 8 + 4 * 8 - 1;
  std::string bytes = test::read_text(crash_);
  bytes.at(quoted.at("offset").get<std::size_t>() + last_byte_of_c4) ^= 1;
  const test::Finished finished = verify_against(report, folder_.write("other.bin", bytes));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, says("SHA-256 differs"));
  EXPECT_THAT(finished.out, says("RCOU.C4: the value there is"));
}

TEST_F(AnalyzeCommand, JoinsTwoLogsAndVerifiesThemInEitherOrder) {
  const std::string tlog =
      folder_.write("crash.tlog", log_of(Dress::tlog, script_of("dead_motor")));
  const nlohmann::json report = json_of({tlog, crash_});
  EXPECT_EQ(report.at("files").size(), 2U);
  EXPECT_EQ(report.at("flights").size(), 1U);
  EXPECT_EQ(run({"--verify", folder_.write("both.json", report.dump()), crash_, tlog}).status, 0);
}

TEST_F(AnalyzeCommand, GoesOnPastABadFileInAFolder) {
  folder_.write("bad.bin", "no log at all");
  folder_.write("bare.tlog", "");
  folder_.write("day 2/good.ulg", log_of(Dress::ulog));
  const test::Finished finished = run({folder_.path()});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, says("crash.bin: flight 1, 55 s: motor 2 at 35.0 s"));
  EXPECT_THAT(finished.out, says("good.ulg: flight 1, 55 s: no cause found"));
  EXPECT_THAT(finished.err, says("bad.bin"));
  EXPECT_THAT(finished.err, says("2 of 4 files could not be analysed"));
}

TEST_F(AnalyzeCommand, ReadsThresholdsAsPeopleTypeThem) {
  for (const char* text :
       {"[vibration.high]\nthreshold = 45.5\nhold = 3\n",
        "\xEF\xBB\xBF; mine\r\n[ Vibration.High ]\r\n\tTHRESHOLD=\"45.5\" # x\r\nHold= 3"}) {
    const nlohmann::json rule =
        json_of({crash_, "--thresholds", folder_.write("t.ini", text)}).at("rules").at(0);
    EXPECT_EQ(rule.at("threshold"), 45.5);
    EXPECT_EQ(rule.at("hold_s"), 3);
  }
  const std::string defaults = folder_.write("defaults.ini", run({"--print-thresholds"}).out);
  EXPECT_EQ(json_of({crash_, "--thresholds", defaults}), json_of({crash_}));
}

TEST_F(AnalyzeCommand, NamesTheLineOfABadThreshold) {
  for (const auto& [text, error] : {std::pair("[vibes]\n", ":1: there is no rule 'vibes'"),
                                    {"[gps.hdop]\nthreshold = 2,5\n", ":2: '2,5' is no number"},
                                    {"[gps.hdop]\nlimit = 2\n", ":2: 'limit' is neither"},
                                    {"[gps.hdop]\n\nhold = 0\n", ":3: the hold time"}}) {
    const test::Finished finished = run({crash_, "--thresholds", folder_.write("t.ini", text)});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, says(error));
  }
}

}  // namespace
}  // namespace mavloom::analysis
