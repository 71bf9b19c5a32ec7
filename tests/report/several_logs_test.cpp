#include "mavloom/analysis/several_logs.hpp"

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/log/writers.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/rpm.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/report/flight_data.hpp"
#include "mavloom/wire/pack.hpp"
#include "report/short_flight.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

using nlohmann::json;

// Both logs cover 60 to 65 s after boot at 10 Hz. The roll tells one boot from another.
constexpr std::uint32_t paired_steps = 50;

std::string paired_onboard_log(double roll_deg) {
  std::string bytes;
  log::DataflashWriter out(bytes);
  const auto text = *out.define({"MSG", "QZ", "TimeUS,Message"});
  const auto event = *out.define({"EV", "QB", "TimeUS,Id"});
  const auto attitude = *out.define({"ATT", "Qfff", "TimeUS,Roll,Pitch,Yaw"});
  const auto rpm = *out.define({"RPM", "Qf", "TimeUS,rpm1"});
  constexpr int armed_event = 10;
  EXPECT_TRUE(out.write(text, {60'000'000, "ArduCopter V4.5.0 (0123abcd)"}));
  EXPECT_TRUE(out.write(event, {60'000'000, armed_event}));
  for (std::uint32_t step = 0; step < paired_steps; ++step) {
    EXPECT_TRUE(out.write(attitude, {60'000'000 + step * 100'000, roll_deg, 0, 0}));
    EXPECT_TRUE(out.write(rpm, {60'000'000 + step * 100'000, 1000}));
  }
  return bytes;
}

// The radio delays each frame by up to 72 ms.
std::string paired_tlog(double roll_deg,
                        msg::MavAutopilot autopilot = msg::MavAutopilot::ardupilotmega) {
  std::string bytes;
  for (std::uint32_t step = 0; step < paired_steps; ++step) {
    std::int64_t received_us = 1'700'000'000'000'000 + step * 100'000 + step * 7 % 13 * 6000;
    const auto add = [&](const auto& message) {
      log::append_tlog_record(bytes, wire::pack({{1, 1}}, message).frame(),
                              WallTime(std::chrono::microseconds(received_us += 1000)));
    };
    add(msg::Heartbeat{.type = msg::MavType::quadrotor,
                       .autopilot = autopilot,
                       .base_mode = msg::MavModeFlag::safety_armed});
    add(msg::Attitude{.time_boot_ms = 60'000 + step * 100,
                      .roll = static_cast<float>(roll_deg * std::numbers::pi / 180)});
    add(msg::SysStatus{.voltage_battery = static_cast<std::uint16_t>(12'000 - step)});
    add(msg::Rpm{.rpm1 = 2000});
  }
  return bytes;
}

class SeveralLogs : public testing::Test {
 protected:
  analysis::Input input(const std::string& name, const std::string& bytes) {
    return {log::Reader::open(folder.write(name, bytes)).value(), name};
  }

  static json ask(FlightData& data, std::string_view question, QueryValues values) {
    values.insert({{"session", "0"}, {"from", "0"}, {"to", "100"}, {"buckets", "4000"}});
    return json::parse(data.answer(question, values).value());
  }

  test::TempFolder folder;
  analysis::Input onboard = input("a.bin", paired_onboard_log(10));
  analysis::Input tlog = input("a.tlog", paired_tlog(10));
  analysis::Input other_onboard = input("b.bin", paired_onboard_log(-20));
  analysis::Input other_tlog = input("b.tlog", paired_tlog(-20));
};

TEST_F(SeveralLogs, APairOfOneBootIsJoinedInEitherOrder) {
  for (const std::vector<analysis::Input>& pair : {std::vector{onboard, tlog}, {tlog, onboard}}) {
    const FlightData data = FlightData::read(pair).value();
    EXPECT_EQ(data.report().sessions.size(), 1);
    EXPECT_EQ(to_json(data.report()), to_json(analysis::analyze_joined(pair[0], pair[1]).value()));
  }
}

TEST_F(SeveralLogs, EachTlogFindsItsOwnBoot) {
  const auto combined =
      analysis::analyze_together(std::vector{onboard, other_tlog, other_onboard, tlog});
  const auto& sessions = combined.value().report.sessions;
  ASSERT_EQ(sessions.size(), 2);
  EXPECT_EQ(sessions[0].file, 0);
  EXPECT_EQ(sessions[0].joined_file, 3);
  EXPECT_EQ(sessions[1].file, 2);
  EXPECT_EQ(sessions[1].joined_file, 1);
}

TEST_F(SeveralLogs, OfSimilarFlightsTheClosestIsJoined) {
  const analysis::Input similar = input("similar.bin", paired_onboard_log(11));
  const auto sessions =
      analysis::analyze_together(std::vector{similar, tlog, onboard}).value().report.sessions;
  ASSERT_EQ(sessions.size(), 2);
  EXPECT_EQ(sessions[0].joined_file, std::nullopt);
  EXPECT_EQ(sessions[1].file, 2);
  EXPECT_EQ(sessions[1].joined_file, 1);
}

TEST_F(SeveralLogs, LogsOfDifferentAutopilotsAreNeverJoined) {
  const analysis::Input px4 = input("px4.tlog", paired_tlog(10, msg::MavAutopilot::px4));
  EXPECT_FALSE(analysis::analyze_joined(onboard, px4));
  EXPECT_EQ(FlightData::read(std::vector{onboard, px4}).value().report().sessions.size(), 2);
}

TEST_F(SeveralLogs, OthersKeepTheVerdictsThatTheyHaveAlone) {
  const std::vector logs{input("c.bin", test::short_flight_log()), other_tlog, onboard};
  const analysis::Report together = analysis::analyze_together(logs).value().report;
  ASSERT_EQ(together.flights.size(), logs.size());
  for (std::size_t file = 0; file < logs.size(); ++file) {
    const analysis::Flight& flight = together.flights[file];
    const analysis::Flight alone = analysis::analyze(logs[file]).value().flights.at(0);
    EXPECT_EQ(together.sessions[flight.session].file, file);
    EXPECT_EQ(together.sessions[flight.session].joined_file, std::nullopt);
    EXPECT_EQ(flight.story, alone.story);
    EXPECT_EQ(flight.armed, alone.armed);
    ASSERT_EQ(flight.rules.size(), alone.rules.size());
    for (std::size_t i = 0; i < alone.rules.size(); ++i)
      EXPECT_EQ(flight.rules[i].reason, alone.rules[i].reason);
  }
}

TEST_F(SeveralLogs, AJoinedSessionHasTheStreamsOfBothLogsOnOneClock) {
  FlightData data = FlightData::read(std::vector{tlog, onboard}).value();
  std::map<std::string, int> files;
  for (const json& stream : ask(data, "streams", {})) files[stream["label"]] = stream["file"];
  EXPECT_THAT(files, testing::IsSupersetOf(std::map<std::string, int>{
                         {"ATT", 1}, {"ATTITUDE", 0}, {"RPM", 1}, {"RPM@1/1", 0}}));

  const json curve = ask(data, "curve", {{"expression", "RPM@1/1.rpm1 - RPM.rpm1"}});
  EXPECT_EQ(curve["file"], 0);
  EXPECT_EQ(curve["values"].at(10), 1000);
  EXPECT_NEAR(curve["times"].at(10).get<double>(), 61, 0.05);

  const json roll = ask(data, "curve", {{"expression", "ATT.Roll"}});
  const json entry =
      ask(data, "entry", {{"file", roll["file"].dump()}, {"offset", roll["offsets"].at(3).dump()}});
  EXPECT_EQ(entry["name"], "ATT");
}

TEST_F(SeveralLogs, ARecordOfEitherJoinedLogHasOneTimeAsAFieldAndAsASignal) {
  FlightData data = FlightData::read(std::vector{onboard, tlog}).value();
  for (const auto& [id, field_name] :
       {std::pair("battery.voltage", "SYS_STATUS.voltage_battery"), {"roll", "ATT.Roll"}}) {
    const json signal = ask(data, "curve", {{"expression", id}});
    const json field = ask(data, "curve", {{"expression", field_name}});
    std::map<std::uint64_t, double> field_times;
    for (std::size_t i = 0; i < field["times"].size(); ++i)
      field_times[field["offsets"][i]] = field["times"][i];
    EXPECT_EQ(signal["file"], field["file"]);
    ASSERT_GT(signal["times"].size(), paired_steps / 2);
    for (std::size_t i = 0; i < signal["times"].size(); ++i)
      EXPECT_EQ(signal["times"][i], field_times.at(signal["offsets"][i])) << id;
  }
}

TEST_F(SeveralLogs, TheSameLogIsHeldOnceWhateverItsName) {
  const FlightData data =
      FlightData::read(
          std::vector{onboard, other_onboard, input("copy.bin", paired_onboard_log(10)), onboard})
          .value();
  ASSERT_EQ(data.logs().size(), 2);
  EXPECT_EQ(data.logs()[1].name, "b.bin");
  EXPECT_EQ(data.report().files.size(), 2);
}

TEST_F(SeveralLogs, TheirNumberHasALimit) {
  const auto code_for = [&](std::size_t count) {
    const auto data = FlightData::read(std::vector(count, onboard));
    return data ? std::nullopt : std::optional(data.error().code);
  };
  EXPECT_EQ(code_for(0), ErrorCode::invalid_argument);
  EXPECT_EQ(code_for(analysis::max_logs_together), std::nullopt);
  EXPECT_EQ(code_for(analysis::max_logs_together + 1), ErrorCode::limit_exceeded);
}

TEST_F(SeveralLogs, AQuestionForOtherLogsIsRefused) {
  FlightData data = FlightData::read(std::vector{onboard, other_onboard}).value();
  const std::string first = analysis::sha256_of(onboard.reader).substr(0, 16);
  const std::string second = analysis::sha256_of(other_onboard.reader).substr(0, 16);
  const std::string token = ask(data, "flight", {{"log", first + ',' + second}})["token"];
  EXPECT_TRUE(data.answer("flight", {{"log", token}}));
  FlightData stricter =
      FlightData::read(data.logs(), {.overrides = {{"vibration.high", 1}}}).value();
  const std::string stricter_token = ask(stricter, "flight", {})["token"];
  const std::string swapped = second + ',' + first;
  for (const std::string& other : {first, swapped, stricter_token, std::string()}) {
    for (const std::string_view question : FlightData::questions()) {
      const auto answer = data.answer(question, {{"log", other}});
      ASSERT_FALSE(answer) << question;
      EXPECT_EQ(answer.error().code, ErrorCode::refused) << question;
    }
  }
}

TEST_F(SeveralLogs, NothingIsAnsweredOnceAnyOfThemHasChanged) {
  FlightData data = FlightData::read(std::vector{onboard, other_onboard}).value();
  folder.write("b.bin", "cut short");
  const auto answer = data.answer("streams", {{"session", "0"}});
  ASSERT_FALSE(answer);
  EXPECT_EQ(answer.error().code, ErrorCode::changed);
}

TEST_F(SeveralLogs, AFlightMustBeOfTheSessionThatIsAskedFor) {
  FlightData data = FlightData::read(std::vector{onboard, other_onboard}).value();
  QueryValues values{{"session", "1"}, {"flight", "1"}, {"expression", "roll"},
                     {"from", "0"},    {"to", "99"},    {"buckets", "1"}};
  EXPECT_EQ(ask(data, "curve", values)["values"].at(0), -20);
  values["session"] = "0";
  EXPECT_FALSE(data.answer("curve", values));
}

}  // namespace
}  // namespace mavloom::reports
