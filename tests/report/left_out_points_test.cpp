// A report that was made without `keeps_points` must give all that one with them does.

#include <gtest/gtest.h>

#include "mavloom/report/flight_data.hpp"
#include "mavloom/report/html.hpp"
#include "report/short_flight.hpp"
#include "support/files.hpp"

namespace mavloom::reports {
namespace {

class LeftOutPoints : public testing::Test {
 protected:
  static constexpr analysis::Options lean{.keeps_points = false};

  analysis::Input open(const std::string& name, const std::string& content) const {
    return {log::Reader::open(folder.write(name, content)).value(), name};
  }

  test::TempFolder folder;
  std::string one_boot = test::short_flight_log();
  // The second boot is shorter, so that its points cannot pass for the first's.
  std::string cut_boot = one_boot.substr(0, one_boot.size() * 3 / 4);
  analysis::Input two_boots = open("two.bin", one_boot + cut_boot);
};

TEST_F(LeftOutPoints, AreCountedAndComputedAnewForJsonAndThePage) {
  const analysis::Report whole = analysis::analyze(two_boots).value();
  const analysis::Report report = analysis::analyze(two_boots, lean).value();
  ASSERT_EQ(report.flights.size(), 2U);
  const analysis::Signal& signal = *report.flights[1].signal("vibration");
  EXPECT_TRUE(signal.points.empty());
  EXPECT_EQ(signal.points_left_out, whole.flights[1].signal("vibration")->points.size());
  EXPECT_EQ(to_json(report, {.with_points = true}), to_json(whole, {.with_points = true}));
  EXPECT_EQ(report_data_json(report, {&two_boots, 1}).value(),
            report_data_json(whole, {&two_boots, 1}).value());
}

TEST_F(LeftOutPoints, StayWithALogsOnlyFlight) {
  const analysis::Report report = analysis::analyze(open("one.bin", one_boot), lean).value();
  EXPECT_FALSE(report.flights.at(0).signal("vibration")->points.empty());
  EXPECT_FALSE(report.compute_signals);
}

TEST_F(LeftOutPoints, ComeBackInTheViewersCurvesOfOneLogOrSeveral) {
  using Logs = std::vector<analysis::Input>;
  for (const Logs& logs : {Logs{two_boots}, Logs{open("a", one_boot), open("b", cut_boot)}}) {
    FlightData whole = FlightData::read(logs).value();
    FlightData data = FlightData::read(logs, lean).value();
    for (const char* flight : {"1", "0"}) {
      const QueryValues query = {
          {"flight", flight}, {"id", "vibration"}, {"from", "0"}, {"to", "99"}, {"buckets", "9"}};
      EXPECT_EQ(data.answer("signal", query).value(), whole.answer("signal", query).value());
    }
  }
}

}  // namespace
}  // namespace mavloom::reports
