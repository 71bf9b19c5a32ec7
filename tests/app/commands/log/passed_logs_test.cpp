#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/messages/high_latency2.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/wire/pack.hpp"
#include "support/files.hpp"
#include "support/packing.hpp"
#include "support/program.hpp"

namespace mavloom::app {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// Logs as people pass them round: packed, in archives, or without stamps.
class PassedLogs : public testing::Test {
 protected:
  std::string simulate(const std::string& name) const {
    const test::Finished flown = test::run_mavloom(
        {"sim", "--scenario", "motor-failure", "--at", "15", "--write", folder.path(name)});
    EXPECT_EQ(flown.status, 0) << flown.err;
    return test::read_text(folder.path(name));
  }

  static test::Finished succeed(const std::vector<std::string>& arguments) {
    test::Finished finished = test::run_mavloom(arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }

  test::TempFolder folder;
};

TEST_F(PassedLogs, APackedLogGivesTheSameAnswersAndSaysWhatOffsetsMean) {
  const std::string packed = folder.write("a.tlog.gz", test::pack(".gz", simulate("a.tlog")));
  const std::string plain = folder.path("a.tlog");
  const std::string note = "offsets refer to the unpacked bytes";
  const test::Finished at = succeed({"log", "at", packed, "5000"});
  EXPECT_EQ(at.out, succeed({"log", "at", plain, "5000"}).out);
  EXPECT_THAT(at.err, HasSubstr(note));
  EXPECT_THAT(succeed({"log", "summary", packed}).out, HasSubstr(note));
  EXPECT_EQ(succeed({"doctor", packed}).out, succeed({"doctor", plain}).out);

  const std::string report = succeed({"analyze", "--json", packed}).out;
  EXPECT_EQ(json::parse(report)["files"][0]["packing"]["format"], "a gzip file");
  succeed({"analyze", "--verify", folder.write("report.json", report), plain});
}

TEST_F(PassedLogs, AnArchivesLogsAreAllReadAndItIsNeverOverwritten) {
  const std::string archive = test::pack(
      ".zip", {{"a.tlog", simulate("a.tlog")}, {"a.bin", simulate("a.bin")}, {"notes", "Windy"}});
  const std::string path = folder.write("day.zip", archive);
  EXPECT_THAT(succeed({"log", "summary", path}).out,
              testing::AllOf(HasSubstr("day.zip/a.tlog"), HasSubstr("day.zip/a.bin")));
  const json joined = json::parse(succeed({"analyze", "--json", path}).out);
  EXPECT_EQ(joined["files"].size(), 2U);
  EXPECT_EQ(joined["causes"][0]["kind"], "motor");
  EXPECT_THAT(succeed({"analyze", folder.path()}).out, HasSubstr("day.zip/a.bin: flight 1"));
  EXPECT_NE(test::run_mavloom({"log", "cut", path + "/a.bin", path, "--overwrite"}).status, 0);
  EXPECT_TRUE(test::read_text(path) == archive);
}

TEST_F(PassedLogs, AnArchiveThatWasCutInTheAirLostNoPower) {
  const std::string packed = test::pack(".gz", simulate("a.bin"));
  const std::string path = folder.write("a.bin.gz", packed.substr(0, packed.size() / 2));
  EXPECT_EQ(json::parse(succeed({"log", "summary", "--json", path}).out)["complete"], false);
  const json report = json::parse(succeed({"analyze", "--json", path}).out);
  EXPECT_EQ(report["flights"].size(), 1U);
  EXPECT_EQ(report["causes"], json::array());
}

TEST_F(PassedLogs, ADashIsStandardInput) {
  for (const char* command : {"analyze", "doctor", "inspect", "view"})
    EXPECT_THAT(test::run_mavloom({command, "-"}).err, HasSubstr("standard input: it is empty"));
}

TEST_F(PassedLogs, ARawCaptureIsAnalysedByItsVehiclesClock) {
  simulate("a.tlog");
  std::string raw;
  const auto tlog = log::Reader::open(folder.path("a.tlog"));
  for (const log::Record& record : tlog->records())
    raw.append(record.frame()->bytes().begin(), record.frame()->bytes().end());
  const std::string path = folder.write("mav.tlog.raw", raw);
  const auto first_cause = [](const std::string& log) {
    return json::parse(succeed({"analyze", "--json", log}).out)["causes"][0];
  };
  const json cause = first_cause(path);
  EXPECT_EQ(cause["kind"], "motor");
  EXPECT_NEAR(cause["onset_s"], first_cause(folder.path("a.tlog"))["onset_s"], 0.3);
  EXPECT_THAT(succeed({"doctor", path}).err, HasSubstr("has no stamps"));
  EXPECT_THAT(test::run_mavloom({"budget", "--baud", "57600", "--tlog", path}).err,
              HasSubstr("no stamps"));
}

TEST_F(PassedLogs, HighLatencyReportsGiveTheViewerAPlaneItsModeAndItsTrack) {
  struct Case {
    msg::MavAutopilot autopilot;
    std::uint16_t mode;
    const char* name;
  };
  for (const auto& [family, mode, name] : {Case{msg::MavAutopilot::ardupilotmega, 11, "RTL"},
                                           {msg::MavAutopilot::px4, 0x0504, "RETURN"}}) {
    std::string tlog;
    for (std::uint16_t i = 0; i < 60; ++i) {
      const msg::HighLatency2 message{.timestamp = 60'000U + i * 5000U,
                                      .type = msg::MavType::fixed_wing,
                                      .autopilot = family,
                                      .custom_mode = mode,
                                      .latitude = 475'000'000 + i * 9000,
                                      .longitude = 85'000'000};
      log::append_tlog_record(tlog, wire::pack({{1, 1}}, message).frame(),
                              WallTime(std::chrono::seconds(1'700'000'000 + i * 5)));
    }
    const auto reader = log::Reader::open(folder.write("satellite.tlog", tlog));
    auto data = reports::FlightData::read({*reader, "satellite.tlog"}, {});
    const json flight = json::parse(*data->answer("flight", {}));
    EXPECT_EQ(flight["tracks"][0].size(), 60U);
    const analysis::SessionReport& session = data->report().sessions.at(0);
    EXPECT_EQ(session.vehicle, autopilot::VehicleKind::plane);
    EXPECT_THAT(session.modes.at(0).name, HasSubstr(name));
  }
}

TEST_F(PassedLogs, ABlankBaseModeInAHighLatencyReportDoesNotEndTheFlight) {
  constexpr std::int8_t armed_with_custom_mode = -127;
  std::string tlog;
  for (std::int16_t i = 0; i < 60; ++i) {
    const msg::HighLatency2 message{.timestamp = static_cast<std::uint32_t>(60'000 + i * 5000),
                                    .type = msg::MavType::fixed_wing,
                                    .autopilot = msg::MavAutopilot::ardupilotmega,
                                    .altitude = static_cast<std::int16_t>(500 + 10 * i),
                                    .custom0 = i == 30 ? std::int8_t{0} : armed_with_custom_mode};
    log::append_tlog_record(tlog, wire::pack({{1, 1}}, message).frame(),
                            WallTime(std::chrono::seconds(1'700'000'000 + i * 5)));
  }
  const std::string path = folder.write("satellite.tlog", tlog);
  EXPECT_EQ(json::parse(succeed({"analyze", "--json", path}).out)["flights"].size(), 1U);
}

}  // namespace
}  // namespace mavloom::app
