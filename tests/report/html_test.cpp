#include "mavloom/report/html.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "report/short_flight.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class HtmlReport : public testing::Test {
 protected:
  test::TempFolder folder;
  std::string path = folder.write("a.bin", test::short_flight_log());
  std::vector<analysis::Input> logs{{log::Reader::open(path).value(), "/home/pilot/a.bin"}};
  analysis::Report findings = analysis::analyze(logs[0]).value();
};

TEST_F(HtmlReport, LeavesOutTheLocationUnlessAsked) {
  const std::string text = report_data_json(findings, logs).value();
  for (const char* secret : {"47.39", "8.54", "home/pilot", "AHRS_ORIGIN_LAT"})
    EXPECT_THAT(text, Not(HasSubstr(secret)));
  EXPECT_THAT(text, HasSubstr("home [left out]"));
  EXPECT_THAT(text, HasSubstr("RTL_ALT"));
  EXPECT_THAT(text, HasSubstr(R"("a.bin")"));

  // 199 steps of 1e-5 degrees, at 111,195 m a degree.
  const json end = json::parse(text)["tracks"].at(0).back();
  EXPECT_EQ(end[1], 221.3);
  EXPECT_EQ(end[2], 0.0);
}

TEST_F(HtmlReport, IncludesTheLocationWhenAsked) {
  const std::string text = report_data_json(findings, logs, ReportLocation::included).value();
  for (const char* kept : {"home 47.39012", "/home/pilot/a.bin", "AHRS_ORIGIN_LAT"})
    EXPECT_THAT(text, HasSubstr(kept));
  EXPECT_EQ(json::parse(text)["tracks"].at(0).back()[1], 47.39199);
}

TEST_F(HtmlReport, HoldsItsDataWhereNoTextOfTheLogCanEndTheElement) {
  const auto html = html_report(findings, logs);
  if (flight_page().empty()) {
    ASSERT_FALSE(html);
    EXPECT_EQ(html.error().code, ErrorCode::unsupported);
    GTEST_SKIP() << "MAVLOOM_PAGE is off";
  }
  ASSERT_TRUE(html);
  const std::size_t begin = html->find(R"({"report":)");
  const std::string data = html->substr(begin, html->find("</script>", begin) - begin);
  EXPECT_THAT(data, HasSubstr(R"(\u003c/script> home)"));
  EXPECT_EQ(json::parse(data), json::parse(report_data_json(findings, logs).value()));
  EXPECT_TRUE(is_html_report(html->substr(0, 65'536)));
  EXPECT_FALSE(is_html_report(flight_page()));
}

TEST_F(HtmlReport, HoldsASecondSensorExactlyRoundACauseWithItsRecords) {
  analysis::Flight& flight = findings.flights.at(0);
  analysis::Signal second = *flight.signal("vibration");
  second.instance = 1;
  flight.signal_list.push_back(second);
  findings.causes = flight.causes = {analysis::Cause{.onset = 11}};

  const json data = json::parse(report_data_json(findings, logs).value());
  const json& curve = data["signals"].at(0).at("vibration[1]");
  EXPECT_EQ(curve["exact"], json::parse("[[1,21]]"));
  ASSERT_EQ(curve["offsets"].size(), second.points.size());
  std::set<std::uint64_t> saved;
  for (const json& row : data["packed_entries"][0]["rows"]) saved.insert(row[0].get<int>());
  for (const json& entry : data["entries"][0]) saved.insert(entry["offset"].get<int>());
  for (const analysis::Point point : second.points) EXPECT_TRUE(saved.contains(point.offset));
}

TEST_F(HtmlReport, FailsWithoutItsLogsOrOnceOneHasChanged) {
  const auto without_logs = report_data_json(findings, {});
  ASSERT_FALSE(without_logs);
  EXPECT_EQ(without_logs.error().code, ErrorCode::invalid_argument);

  folder.write("a.bin", "cut short");
  const auto changed = report_data_json(findings, logs);
  ASSERT_FALSE(changed);
  EXPECT_EQ(changed.error().code, ErrorCode::changed);
}

}  // namespace
}  // namespace mavloom::reports
