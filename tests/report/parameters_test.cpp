#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/analyze.hpp"
#include "mavloom/log/writers.hpp"
#include "mavloom/report/html.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

constexpr double untold_default = std::numeric_limits<double>::quiet_NaN();

struct LoggedSetting {
  int second;
  const char* name;
  double value;
  double default_value = untold_default;
};

// One boot from 1 to 30 s, at 47.39123 north.
std::string dataflash_with_settings(const std::vector<LoggedSetting>& settings) {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto parameter = out.define({"PARM", "QNff", "TimeUS,Name,Value,Default"}).value();
  const auto position = out.define({"POS", "QLLf", "TimeUS,Lat,Lng,Alt"}).value();
  const auto attitude = out.define({"ATT", "Qff", "TimeUS,Roll,Pitch"}).value();
  for (int tenth = 10; tenth <= 300; ++tenth) {
    const int time_us = tenth * 100'000;
    for (const LoggedSetting& each : settings) {
      if (each.second * 10 != tenth) continue;
      EXPECT_TRUE(out.write(parameter, {time_us, each.name, each.value, each.default_value}));
    }
    EXPECT_TRUE(out.write(position, {time_us, 47.39123, 8.54, 400}));
    EXPECT_TRUE(out.write(attitude, {time_us, 0, 0}));
  }
  return bytes;
}

// A ULog's message that gives a default of 0.25. Flag 1 marks the system's, and 2 the airframe's.
std::string quarter_as_default(char flags, std::string_view name) {
  const std::string key = "float " + std::string(name);
  const std::string body =
      std::string{flags, static_cast<char>(key.size())} + key + std::string("\0\0\x80\x3E", 4);
  return std::string{static_cast<char>(body.size()), '\0', 'Q'} + body;
}

// Three parameters are 0.5, and UNLISTED becomes 0.75 at 5 s.
std::string ulog_with_settings(bool promises_defaults, const std::string& defaults) {
  constexpr std::size_t first_flag_at = 19;
  std::string bytes;
  log::UlogWriter out(bytes, 0);
  EXPECT_TRUE(out.define("vehicle_attitude", "uint64_t timestamp;float[4] q;"));
  for (const char* name : {"OF_AIRFRAME", "TUNED", "UNLISTED"})
    EXPECT_TRUE(out.parameter(name, 0.5F));
  bytes += defaults;
  const auto attitude = out.subscribe("vehicle_attitude").value();
  for (int tenth = 10; tenth <= 100; ++tenth) {
    EXPECT_TRUE(out.write(attitude, {tenth * 100'000, 1, 0, 0, 0}));
    if (tenth != 50) continue;
    EXPECT_TRUE(out.parameter("UNLISTED", 0.75F));
  }
  bytes[first_flag_at] = promises_defaults ? 1 : 0;
  return bytes;
}

class ReportedParameters : public testing::Test {
 protected:
  using Json = nlohmann::json;

  std::vector<analysis::Input> inputs_of(const std::string& bytes) {
    return {{log::Reader::open(folder_.write("log", bytes)).value(), "log"}};
  }
  Json sessions_of(const std::string& bytes) {
    return Json::parse(to_json(analysis::analyze(inputs_of(bytes)[0]).value()))["sessions"];
  }

 private:
  test::TempFolder folder_;
};

TEST_F(ReportedParameters, ListOnlyTheDefaultsThatDifferOrAreNotTold) {
  const Json session = sessions_of(
      dataflash_with_settings({{1, "PLAIN", 3, 3}, {1, "TUNED", 0.2, 0.135}, {1, "UNTOLD", 7}}))[0];
  EXPECT_EQ(session["parameter_defaults"], Json::parse(R"({"TUNED":0.135,"UNTOLD":null})"));
}

TEST_F(ReportedParameters, HaveNoDefaultsIfTheLogTellsNone) {
  EXPECT_EQ(sessions_of(dataflash_with_settings({{1, "GAIN", 3}}))[0].at("parameter_defaults"),
            nullptr);
  EXPECT_EQ(sessions_of(ulog_with_settings(false, ""))[0].at("parameter_defaults"), nullptr);
}

TEST_F(ReportedParameters, KeepADefaultThatOnlyARepeatedRecordGives) {
  const Json session =
      sessions_of(dataflash_with_settings({{1, "GAIN", 3}, {2, "GAIN", 3, 1}, {9, "GAIN", 4}}))[0];
  EXPECT_EQ(session["parameter_defaults"], Json::parse(R"({"GAIN":1})"));
}

TEST_F(ReportedParameters, GiveEachChangeItsTimeAndEachValueItsBytes) {
  const std::string bytes = dataflash_with_settings(
      {{1, "ZETA", 1, 1}, {1, "GAIN", 3, 3}, {9, "GAIN", 4}, {12, "GAIN", 4}, {20, "GAIN", 5}});
  Json session = sessions_of(bytes)[0];
  constexpr std::size_t before_name = 11;
  EXPECT_EQ(session["parameters"]["GAIN"], 5);
  EXPECT_EQ(session["parameter_records"], (Json{{0, bytes.find("GAIN") - before_name, 35},
                                                {0, bytes.find("ZETA") - before_name, 35}}));
  Json& changes = session["parameter_changes"];
  EXPECT_EQ(changes.at(1)["offset"], bytes.rfind("GAIN") - before_name);
  for (Json& change : changes) change.erase("offset");
  EXPECT_EQ(changes, Json::parse(R"([
      {"name":"GAIN", "previous":3, "value":4, "time_s":9, "file":0, "length":35},
      {"name":"GAIN", "previous":4, "value":5, "time_s":20, "file":0, "length":35}])"));
}

TEST_F(ReportedParameters, AValueThatALaterBootBeginsWithIsNoChange) {
  const Json sessions =
      sessions_of(dataflash_with_settings({{2, "GAIN", 3}, {2, "KEPT", 1}}) +
                  dataflash_with_settings({{2, "GAIN", 4}, {2, "KEPT", 1}, {20, "KEPT", 2}}));
  ASSERT_EQ(sessions.size(), 2);
  EXPECT_EQ(sessions[0]["parameters"], Json::parse(R"({"GAIN":3,"KEPT":1})"));
  EXPECT_EQ(sessions[0]["parameter_changes"], Json::array());
  EXPECT_EQ(sessions[1]["parameters"], Json::parse(R"({"GAIN":4,"KEPT":2})"));
  ASSERT_EQ(sessions[1]["parameter_changes"].size(), 1);
  EXPECT_EQ(sessions[1]["parameter_changes"][0]["name"], "KEPT");
}

TEST_F(ReportedParameters, AULogsUnlistedParameterBeganAtItsAirframesDefault) {
  const std::string defaults =
      quarter_as_default(1, "OF_AIRFRAME") + quarter_as_default(3, "TUNED");
  const Json session = sessions_of(ulog_with_settings(true, defaults))[0];
  EXPECT_EQ(session["parameter_defaults"], Json::parse(R"({"TUNED":0.25,"UNLISTED":0.5})"));
  EXPECT_EQ(session["parameter_changes"].at(0)["time_s"], 5);
}

TEST_F(ReportedParameters, DamageAmongAULogsDefaultsLeavesTheUnlistedOnesUntold) {
  const std::string sync("\x08\0S\x2F\x73\x13\x20\x25\x0C\xBB\x12", 11);
  const Json session = sessions_of(ulog_with_settings(true, std::string(30, '\xEE') + sync)).at(0);
  EXPECT_EQ(session["parameters"]["UNLISTED"], 0.75);
  EXPECT_EQ(session.at("parameter_defaults"), nullptr);
}

TEST_F(ReportedParameters, ALocationLeavesASavedReportWithItsDefaultAndEveryValue) {
  const auto logs = inputs_of(dataflash_with_settings({{1, "AHRS_ORIGIN_LAT", 47.3911, 47.3912},
                                                       {9, "AHRS_ORIGIN_LAT", 47.3913},
                                                       {1, "COMPASS_DEC", 0.0567, 0},
                                                       {9, "COMPASS_DEC", 0},
                                                       {1, "SCR_USER1", 47.3914, 0},
                                                       {9, "SCR_USER1", 1},
                                                       {1, "SCR_USER2", 1, 47.3915},
                                                       {1, "RTL_ALT", 2000, 1500}}));
  const analysis::Report report = analysis::analyze(logs[0]).value();
  const std::string located = report_data_json(report, logs, ReportLocation::included).value();
  const std::string saved = report_data_json(report, logs).value();
  for (const char* secret : {"47.3911", "47.3912", "47.3913", "47.3914", "47.3915", "0.0567"}) {
    EXPECT_NE(located.find(secret), std::string::npos) << secret;
    EXPECT_EQ(saved.find(secret), std::string::npos) << secret;
  }
  const Json session = Json::parse(saved)["report"]["sessions"][0];
  EXPECT_EQ(session["parameter_defaults"], Json::parse(R"({"RTL_ALT":1500})"));
  EXPECT_EQ(session["parameter_records"].size(), 1);
  EXPECT_EQ(session["parameter_changes"], Json::array());
}

}  // namespace
}  // namespace mavloom::reports
