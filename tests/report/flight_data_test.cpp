#include "mavloom/report/flight_data.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/short_flight.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

using nlohmann::json;

class FlightQuestions : public testing::Test {
 protected:
  json ask(std::string_view question, const QueryValues& values = {}) {
    return json::parse(data.answer(question, values).value());
  }

  std::string stream_named(std::string_view name) {
    const json streams = ask("streams", {{"session", "0"}});
    const auto has_name = [&](const json& stream) { return stream["name"] == name; };
    return std::to_string(std::find_if(streams.begin(), streams.end(), has_name) - streams.begin());
  }

  std::string refusal_of(std::string_view question, const QueryValues& values) {
    const auto answer = data.answer(question, values);
    if (answer) return "answered";
    EXPECT_EQ(answer.error().code, ErrorCode::invalid_argument);
    return answer.error().message;
  }

  test::TempFolder folder;
  std::string path = folder.write("a.bin", test::short_flight_log());
  FlightData data =
      FlightData::read({log::Reader::open(path).value(), "a.bin"}, {.use_threads = false}).value();
};

TEST_F(FlightQuestions, TheFlightIsTheReportWithATrackInDegrees) {
  const json flight = ask("flight");
  EXPECT_EQ(flight["report"], json::parse(analysis::to_json(data.report())));
  const json& track = flight["tracks"].at(0);
  EXPECT_EQ(track.front()[0], 1.0);
  EXPECT_EQ(track.front()[1], 47.39);
  EXPECT_EQ(track.back()[1], 47.39199);
  EXPECT_EQ(track.back()[2], 8.54);
}

TEST_F(FlightQuestions, AStreamHasItsCountTimesAndFields) {
  const json stream = ask("streams", {{"session", "0"}}).at(std::stoul(stream_named("VIBE")));
  EXPECT_EQ(stream["count"], 200);
  EXPECT_EQ(stream["begin_s"], 1.0);
  EXPECT_EQ(stream["end_s"], 20.9);
  EXPECT_EQ(stream["fields"][1]["name"], "VibeX");
}

TEST_F(FlightQuestions, APeakOfAFieldLeadsToItsRecord) {
  const json curve = ask("field", {{"session", "0"},
                                   {"stream", stream_named("VIBE")},
                                   {"name", "VibeX"},
                                   {"from", "0"},
                                   {"to", "30"},
                                   {"buckets", "1"}});
  EXPECT_EQ(curve["values"], json({5, 25, 5}));
  EXPECT_EQ(curve["times"], json({1, 10, 20.9}));

  const json entry = ask("entry", {{"offset", std::to_string(curve["offsets"][1].get<int>() + 4)}});
  EXPECT_EQ(entry["offset"], curve["offsets"][1]);
  EXPECT_EQ(entry["name"], "VIBE");
  EXPECT_EQ(entry["fields"][1]["text"], "25.0");
  EXPECT_THAT(entry["hex"].get<std::string>(), testing::StartsWith("a395"));
}

TEST_F(FlightQuestions, ASignalIsThinnedAsAFieldIs) {
  const json curve =
      ask("signal",
          {{"flight", "0"}, {"id", "vibration"}, {"from", "0"}, {"to", "30"}, {"buckets", "1"}});
  ASSERT_EQ(curve["times"].size(), 3);
  EXPECT_EQ(curve["times"][1], 10.0);
  EXPECT_EQ(curve["values"][1], 25.0);
}

TEST_F(FlightQuestions, TicksCountEachStreamsRecordsInEachBucket) {
  const std::string streams = stream_named("POS") + "," + stream_named("EV");
  EXPECT_EQ(
      ask("ticks",
          {{"session", "0"}, {"streams", streams}, {"from", "0"}, {"to", "30"}, {"buckets", "3"}}),
      json::parse("[[90,100,10],[1,1,0]]"));
}

TEST_F(FlightQuestions, RecordsAreMergedInTimeOrder) {
  const json records =
      ask("records", {{"session", "0"}, {"from", "9.95"}, {"skip", "1"}, {"count", "2"}});
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0]["preview"], "TimeUS 10000000  VibeX 25.0  VibeY 1.0  VibeZ 1.0");
  EXPECT_EQ(records[1]["name"], "POS");
  EXPECT_EQ(records[1]["time_s"], 10.1);
}

TEST_F(FlightQuestions, AWrongValueIsNamed) {
  using testing::StartsWith;
  EXPECT_EQ(refusal_of("streams", {}), "session is missing");
  EXPECT_THAT(refusal_of("streams", {{"session", "1"}}), StartsWith("session: "));
  EXPECT_THAT(refusal_of("entry", {{"offset", "99999999"}}), StartsWith("offset: "));
  EXPECT_EQ(refusal_of("ticks", {{"from", "2"}, {"to", "2"}}), "from must be less than to");

  QueryValues values{
      {"session", "0"},   {"flight", "0"},  {"from", "0"},      {"to", "9"},
      {"buckets", "9"},   {"id", "absent"}, {"name", "absent"}, {"stream", stream_named("POS")},
      {"streams", "0,99"}};
  EXPECT_EQ(refusal_of("signal", values), "the flight has no such signal");
  EXPECT_EQ(refusal_of("field", values), "POS has no such field");
  EXPECT_THAT(refusal_of("ticks", values), StartsWith("streams: "));
  values["buckets"] = "4001";
  EXPECT_THAT(refusal_of("field", values), StartsWith("buckets: "));

  const auto unknown = data.answer("weather");
  ASSERT_FALSE(unknown);
  EXPECT_EQ(unknown.error().code, ErrorCode::not_found);
}

TEST_F(FlightQuestions, NothingIsAnsweredOnceTheLogHasChanged) {
  folder.write("a.bin", "cut short");
  ASSERT_THAT(FlightData::questions(), testing::Contains("curve"));
  for (const std::string_view question : FlightData::questions()) {
    const auto answer = data.answer(question, {{"session", "0"}});
    ASSERT_FALSE(answer) << question;
    EXPECT_EQ(answer.error().code, ErrorCode::changed) << question;
  }
}

}  // namespace
}  // namespace mavloom::reports
