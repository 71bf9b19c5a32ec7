#include "mavloom/analysis/forecast.hpp"

#include <gmock/gmock.h>

#include <set>

#include "analysis/scripted_flight.hpp"

namespace mavloom::analysis {
namespace {

autopilot::MessageRates rates_in_flight(const std::string& bytes) {
  constexpr double counted_s = 20;
  autopilot::MessageRates rates;
  filtered(bytes, [&](std::string_view type, double time) {
    if (time >= fault_time && time < fault_time + counted_s)
      rates[std::string(type)] += 1 / counted_s;
    return false;
  });
  return rates;
}

// Where the forecast for a log's rates differs from the analysis of that log.
std::vector<std::string> wrong_forecasts(Dress dress, const std::string& bytes) {
  const Report report = report_of(bytes);
  std::vector<std::string> wrong;
  for (const RuleForecast& forecast :
       forecast_rules({dress != Dress::tlog,
                       dress == Dress::ulog ? autopilot::Family::px4 : autopilot::Family::ardupilot,
                       autopilot::VehicleKind::multicopter, rates_in_flight(bytes)})) {
    const RuleResult& result = rule_in(report, forecast.id);
    // Without a throttle, the analysis makes do with the motors, which the forecast does not
    // promise.
    if (!forecast.is_assessable && forecast.id.starts_with("thrust.")) continue;
    if (result.state == (forecast.is_assessable ? RuleState::unassessable : RuleState::clear))
      wrong.push_back(std::string(forecast.id) + ": " + result.reason);
  }
  return wrong;
}

class RuleForecasts : public testing::TestWithParam<Dress> {};

// This holds `also_needs` and `min_rate_hz` to what the subjects really compute.
TEST_P(RuleForecasts, AgreeWithTheAnalysisWhicheverMessageIsMissing) {
  // Without the first two, no flight is found. Real logs have a second source for the others, in
  // fields that the scripted ones lack.
  const std::set<std::string_view> kept = {"HEARTBEAT", "vehicle_status", "BARO", "failsafe_flags"};
  const std::string whole = log_of(GetParam());
  EXPECT_THAT(wrong_forecasts(GetParam(), whole), testing::IsEmpty());
  for (const auto& entry : rates_in_flight(whole)) {
    if (kept.contains(entry.first)) continue;
    const std::string without =
        filtered(whole, [&](std::string_view type, double) { return type != entry.first; });
    EXPECT_THAT(wrong_forecasts(GetParam(), without), testing::IsEmpty()) << entry.first;
  }
}

TEST_P(RuleForecasts, AgreeWithTheAnalysisOfSlowStreams) {
  for (const double interval_s : {0.49, 0.99}) {
    std::map<std::string, double, std::less<>> last_kept;
    const std::string slow = filtered(log_of(GetParam()), [&](std::string_view type, double time) {
      const auto [last, is_first] = last_kept.try_emplace(std::string(type), time);
      if (time - last->second < interval_s && time != last->second && type != "HEARTBEAT")
        return false;
      last->second = time;
      return true;
    });
    EXPECT_THAT(wrong_forecasts(GetParam(), slow), testing::IsEmpty()) << interval_s;
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, RuleForecasts, testing::ValuesIn(all_dresses));

}  // namespace
}  // namespace mavloom::analysis
