#include "mavloom/export/contents.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "export/small_log.hpp"
#include "mavloom/export/summary.hpp"
#include "mavloom/export/track.hpp"
#include "mavloom/export/values.hpp"

namespace mavloom::exports {
namespace {

TEST(Values, SpellATimeAsADateOrAsSeconds) {
  EXPECT_EQ(log_time_text(1'700'000'000'000'001), "2023-11-14T22:13:20.000001Z");
  EXPECT_EQ(log_time_text(61'200'000), "61.200000");
  EXPECT_EQ(log_time_text(std::nullopt), "-");
}

TEST(Contents, ShowAnEntrysBytesBesideItsValues) {
  const std::string bytes = small_log();
  const log::Reader reader = reader_of(bytes);
  const log::Entry entry = *reader.entry_at(368);
  EXPECT_THAT(to_text(entry, 368), testing::ContainsRegex("> +367  00 00 00 3f +Roll = 0.5\n"));
  EXPECT_THAT(to_text(entry), testing::Not(testing::HasSubstr(">")));
  const auto json = nlohmann::json::parse(to_json(entry));
  EXPECT_EQ(json["fields"]["Roll"], 0.5);
  EXPECT_EQ(json["layout"]["Roll"]["offset"], 367);
}

TEST(Contents, SpellAParameterAsItWasLogged) {
  log::LoggedParameter parameter{.place = {.range = {7, 31}, .time_us = 2'000'000},
                                 .name = "GAIN",
                                 .value = 0.1F,
                                 .previous = 3};
  EXPECT_EQ(to_parameter_line(parameter), "GAIN,0.1\n");
  EXPECT_EQ(to_text(parameter), "        7 2.000000 GAIN 3 -> 0.1\n");
  EXPECT_THAT(to_json(parameter),
              testing::StartsWith(R"({"name":"GAIN","value":0.1,"previous":3,"default":null,)"));
  parameter.name = "=GAIN";
  EXPECT_EQ(to_parameter_line(parameter).error().code, ErrorCode::invalid_data);
}

TEST(Contents, SpellTextsAndInformation) {
  log::TextOrEvent text;
  text.severity = 4;
  text.text = "Low\x1b";
  EXPECT_EQ(to_text(text), "        0 - warning: Low\\x1b\n");
  EXPECT_EQ(nlohmann::json::parse(to_json(text))["text"], "Low\x1b");
  const log::Information item{.key = "console", .value = "a\nb\n"};
  EXPECT_EQ(to_text(item), "console: a\nconsole: b\n");
  EXPECT_EQ(nlohmann::json::parse(to_json(item))["value"], "a\nb\n");
}

TEST(Contents, GiveTheSummary) {
  const std::string bytes = small_log();
  const log::Reader reader = reader_of(bytes);
  const log::Summary summary = log::summarize(reader);
  const auto json = nlohmann::json::parse(summary_json(reader, summary, {.name = "one"}));
  EXPECT_EQ(json["file"], "one");
  EXPECT_EQ(json["format"], "dataflash-bin");
  EXPECT_EQ(json["types"]["ATT"]["count"], 2);
  EXPECT_THAT(summary_text(reader, summary), testing::HasSubstr("\nDuration  0.4 s\n"));
}

TEST(Track, HoldsOnlyTheSelectedPoints) {
  const std::string bytes = small_log();
  const auto track = select_track(reader_of(bytes), {.from = log::TimeBound{350'000}});
  ASSERT_TRUE(track);
  EXPECT_EQ(track->logged_count, 2U);
  ASSERT_EQ(track->points.size(), 1U);
  const std::string gpx = to_gpx(track->points);
  const std::string kml = to_kml(track->points);
  EXPECT_THAT(gpx,
              testing::HasSubstr(R"(<trkpt lat="47.6000000" lon="8.6000000"><ele>410.000</ele>)"));
  EXPECT_THAT(kml, testing::HasSubstr("\n8.6000000,47.6000000,410.000\n"));
  EXPECT_TRUE(is_track_file(gpx));
  EXPECT_TRUE(is_track_file(kml));
  EXPECT_FALSE(is_track_file(gpx.substr(0, gpx.find("<trk>")) + "<wpt/>"));
}

}  // namespace
}  // namespace mavloom::exports
