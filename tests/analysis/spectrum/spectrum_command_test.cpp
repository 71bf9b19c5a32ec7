#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/files.hpp"
#include "support/program.hpp"
#include "vibrating_log.hpp"

namespace mavloom::analysis::vibrating {
namespace {

nlohmann::json spectrum_json(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"log", "spectrum", "--json"});
  const test::Finished finished = test::run_mavloom(arguments);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

TEST(SpectrumCommand, ListsTheStrongestPeakFirstAndTakesASpan) {
  const test::TempFolder folder;
  const std::string path =
      folder.write("flight.bin", dataflash_log({.tones = {{77, 0.05}, {133, 0.3}},
                                                .ground_tones = {{50, 0.1}},
                                                .flight_s = 3,
                                                .parameters = {{"INS_HNTCH_ENABLE", 0}}},
                                               {{"ISBD"}}));
  const nlohmann::json peak = spectrum_json({path}).at("peaks").at(0);
  EXPECT_EQ(peak.at("sensor"), "gyro");
  EXPECT_EQ(peak.at("instance"), 0);
  EXPECT_EQ(peak.at("axis"), "x");
  EXPECT_NEAR(peak.at("hz"), 133, 0.1);
  EXPECT_NEAR(spectrum_json({path, "--to", "12"}).at("peaks").at(0).at("hz"), 50, 0.1);
  EXPECT_THAT(test::run_mavloom({"log", "spectrum", path}).out,
              testing::AllOf(testing::HasSubstr("133.0 Hz  xy "),
                             testing::HasSubstr("INS_HNTCH_FREQ    133")));
  EXPECT_EQ(test::run_mavloom({"log", "spectrum", path, "--flight", "2"}).status, 1);
  EXPECT_EQ(test::run_mavloom({"log", "spectrum", path, "--from", "9", "--to", "3"}).status, 2);
}

TEST(SpectrumCommand, ReadsALogThatWasCutDownToItsSamples) {
  const test::TempFolder folder;
  const std::string whole =
      folder.write("whole.bin", dataflash_log({.tones = {{133, 0.3}}, .flight_s = 3}, {{"ISBD"}}));
  const std::string cut = whole + ".cut";
  ASSERT_EQ(test::run_mavloom({"log", "cut", whole, cut, "--types", "ISB?"}).status, 0);
  const nlohmann::json report = spectrum_json({cut});
  EXPECT_NEAR(report.at("peaks").at(0).at("hz"), 133, 0.1);
  EXPECT_EQ(report.at("period"), "logged");
  EXPECT_TRUE(report.at("notches").empty());
  EXPECT_NEAR(spectrum_json({cut, "--from", "12"}).at("peaks").at(0).at("hz"), 133, 0.1);
}

TEST(SpectrumCommand, SaysWhatToLogInPlaceOfATlog) {
  SKIP_WITHOUT_SHARED();
  const nlohmann::json report =
      spectrum_json({test::shared_path("ardupilot/flights/motor_failure.tlog")});
  EXPECT_TRUE(report.at("peaks").empty());
  EXPECT_THAT(report.at("advice"),
              testing::StartsWith("Use the on-board log. Set INS_LOG_BAT_MASK"));
}

TEST(SpectrumCommand, FindsTheVibrationThatArduPilotsSimulatorWasGiven) {
  SKIP_WITHOUT_SHARED();
  const nlohmann::json report =
      spectrum_json({test::shared_path("ardupilot/more-flights/copter-spectrum.bin")});
  std::set<std::string> found;
  for (const nlohmann::json& peak : report.at("peaks")) {
    EXPECT_NEAR(peak.at("hz"), peak.at("sensor") == "gyro" ? 80.4 : 80.2, 0.3);
    EXPECT_EQ(peak.at("filters"), "before");
    found.insert(peak.at("sensor").get<std::string>() + peak.at("axis").get<std::string>());
  }
  EXPECT_EQ(found.size(), 6);
}

}  // namespace
}  // namespace mavloom::analysis::vibrating
