#include "report/exact_parts.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::reports {
namespace {

using analysis::Span;
using testing::ElementsAre;
using testing::IsEmpty;

// Two flights of 200 s with signals at 10 Hz, each signal from records of its own.
class ExactPartsOfReport : public testing::Test {
 protected:
  ExactPartsOfReport() {
    report.flights.resize(2);
    for (analysis::Flight& flight : report.flights) {
      flight.armed = {0, 200};
      flight.signal_list = {signal("height", 0), signal("vibration", 0), signal("vibration", 1)};
      flight.rules = {{.id = "vibration.high", .instance = 1, .signal = "vibration"}};
    }
  }

  analysis::Signal signal(const std::string& id, int instance) {
    std::vector<analysis::Point> points;
    for (int step = 0; step <= 2000; ++step) points.push_back({step / 10.0, 1, offset += 10, 10});
    return {.id = id, .instance = instance, .points = analysis::Points(points)};
  }

  void add_cause(std::size_t flight, double onset) {
    const analysis::Cause cause{.flight = flight,
                                .onset = onset,
                                .supporting = {{.rule = "vibration.high", .instance = 1}}};
    report.flights[flight].causes.push_back(cause);
    report.causes.push_back(cause);
  }

  std::vector<Span> spans(std::size_t flight, std::string_view id, int instance = 0) {
    return choose_exact_parts(report, max_bytes)
        .by_signal[report.flights[flight].signal(id, instance)]
        .spans;
  }

  analysis::Report report;
  std::uint64_t offset = 0;
  std::size_t max_bytes = max_exact_bytes;
};

TEST_F(ExactPartsOfReport, LieRoundEveryCauseAndAccidentOfEveryFlight) {
  using enum analysis::PhaseKind;
  add_cause(0, 20);
  add_cause(0, 60);
  add_cause(1, 30);
  report.flights[0].phases = {{airborne, {0, 100}}, {upset, {100, 105}}, {down, {105, 200}}};
  report.flights[0].outcome = analysis::Outcome::impact;
  report.flights[1].outcome = analysis::Outcome::log_stops;
  EXPECT_THAT(spans(0, "height"), ElementsAre(Span{10, 30}, Span{50, 70}, Span{90, 115}));
  EXPECT_THAT(spans(1, "vibration", 1), ElementsAre(Span{20, 40}, Span{190, 210}));
}

TEST_F(ExactPartsOfReport, HoldEachPointWithItsRecordAndOneBeyondEitherEnd) {
  add_cause(0, 20);
  ExactParts parts = choose_exact_parts(report);
  const analysis::Signal* height = report.flights[0].signal("height");
  const auto& points = parts.by_signal[height].points;
  EXPECT_EQ(*points.begin(), 99U);
  EXPECT_EQ(points.size(), 203U);
  EXPECT_EQ(parts.records.size(), 3 * 203U);
  for (const std::size_t i : points)
    EXPECT_TRUE(parts.records.contains({0, height->points.offset(i)}));
}

TEST_F(ExactPartsOfReport, GiveWayOuterSecondsFirstAndFirstCausesLast) {
  add_cause(0, 20);
  add_cause(0, 60);
  add_cause(1, 30);
  // Four seconds of one signal take about 5,300 bytes.
  max_bytes = 50'000;
  EXPECT_THAT(spans(0, "height"), ElementsAre(Span{18, 22}, Span{58, 62}));
  max_bytes = 33'000;
  EXPECT_THAT(spans(0, "height"), IsEmpty());
  EXPECT_THAT(spans(0, "vibration"), ElementsAre(Span{18, 22}, Span{58, 62}));
  max_bytes = 22'000;
  for (const int instance : {0, 1}) {
    EXPECT_THAT(spans(0, "vibration", instance), ElementsAre(Span{18, 22}));
    EXPECT_THAT(spans(1, "vibration", instance), ElementsAre(Span{28, 32}));
  }
}

TEST_F(ExactPartsOfReport, AreEmptyWhereNothingHappened) {
  EXPECT_THAT(choose_exact_parts(report).records, IsEmpty());
}

}  // namespace
}  // namespace mavloom::reports
