#include "report/record_rate.hpp"

#include <gmock/gmock.h>

#include <random>
#include <vector>

namespace mavloom::reports {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Optional;

constexpr double rated_log_s = 1000;

// Adds `cycles` bursts of `burst` records, which are a millisecond apart.
void add_cycles(std::vector<double>& times, double from, double period, int cycles, int burst = 1) {
  for (int cycle = 0; cycle < cycles; ++cycle) {
    for (int i = 0; i < burst; ++i) times.push_back(from + cycle * period + i * 0.001);
  }
}

std::vector<double> rates_by_second(const std::vector<double>& times, int from, int to) {
  std::vector<double> hertz(to - from);
  add_rates_over_time(times, {{1.0 * from, 1.0 * to}, hertz.size()}, hertz);
  return hertz;
}

TEST(RecordRates, OfASlowTypeNeedOnlyTwoRecords) {
  for (const int count : {2, 3, 5, 40}) {
    std::vector<double> times;
    add_cycles(times, 3.3, 10, count);
    const RecordRate rate = rate_of_records(times, rated_log_s);
    EXPECT_THAT(rate.hertz, Optional(DoubleNear(0.1, 1e-9)));
    EXPECT_EQ(rate.is_uneven, count == 2);
    EXPECT_THAT(rates_by_second(times, 4, 10 * count), Each(DoubleNear(0.1, 1e-9)));
    EXPECT_THAT(rates_by_second(times, 6, 8), Each(DoubleNear(0.1, 1e-9)));
  }
}

TEST(RecordRates, OfBurstsAreTheirMean) {
  for (const int cycles : {2, 4, 50}) {
    std::vector<double> times;
    add_cycles(times, 0, 5, cycles, 10);
    const RecordRate rate = rate_of_records(times, rated_log_s);
    EXPECT_THAT(rate.hertz, Optional(DoubleNear(2, 1e-9)));
    EXPECT_TRUE(rate.is_uneven);
    EXPECT_EQ(rate.gaps, 0U);
    EXPECT_THAT(rates_by_second(times, 0, 5 * cycles), Each(DoubleNear(2, 1e-9)));
  }
}

TEST(RecordRates, LeaveOutGapsHoweverLong) {
  for (const double period : {0.0025, 0.1, 10.0}) {
    std::vector<double> times;
    const int count = static_cast<int>(50 / period);
    for (const double from : {0, 300, 900}) add_cycles(times, from, period, count);
    const RecordRate rate = rate_of_records(times, rated_log_s);
    EXPECT_THAT(rate.hertz, Optional(DoubleNear(1 / period, 1e-6)));
    EXPECT_EQ(rate.gaps, 2U);
    EXPECT_THAT(rates_by_second(times, 300, 350), Each(DoubleNear(1 / period, 0.01 / period)));
    EXPECT_THAT(rates_by_second(times, 51, 299), Each(0));
    EXPECT_THAT(rates_by_second(times, 951, 1000), Each(0));
  }
}

TEST(RecordRates, FallWithLossAndStandJitter) {
  std::mt19937 random(1);
  std::vector<double> times;
  for (int i = 0; i < 4000; ++i) {
    if (random() % 10 != 0) times.push_back(i * 0.25 + static_cast<double>(random() % 100) / 1000);
  }
  const RecordRate rate = rate_of_records(times, rated_log_s);
  EXPECT_THAT(rate.hertz, Optional(DoubleNear(3.6, 0.07)));
  EXPECT_FALSE(rate.is_uneven);
}

TEST(RecordRates, FollowAChangeOfRate) {
  std::vector<double> times;
  add_cycles(times, 0, 10, 10);
  add_cycles(times, 100, 0.05, 4000);
  EXPECT_THAT(rates_by_second(times, 0, 100), Each(DoubleNear(0.1, 1e-6)));
  EXPECT_THAT(rates_by_second(times, 101, 299), Each(DoubleNear(20, 1e-6)));
}

TEST(RecordRates, AreUnknownForRecordsOfOneMoment) {
  std::vector<double> burst;
  add_cycles(burst, 2, 0, 1, 300);
  for (const std::vector<double>& times : {{2.0}, {2.0, 2.0, 2.0}, burst}) {
    EXPECT_EQ(rate_of_records(times, rated_log_s).hertz, std::nullopt);
    EXPECT_NEAR(rates_by_second(times, 0, 5)[2], times.size(), 1e-6);
  }
  EXPECT_THAT(rate_of_records(burst, 0.3).hertz, Optional(DoubleNear(1000, 1e-6)));
}

}  // namespace
}  // namespace mavloom::reports
