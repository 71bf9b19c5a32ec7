#include "mavloom/analysis/response.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "support/files.hpp"
#include "support/program.hpp"
#include "tuning_flight.hpp"

namespace mavloom::analysis::tuning_flight {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr KnownLoop usual_loop{};
constexpr KnownLoop ringing_loop{.natural_hz = 6, .damping = 0.25};
constexpr KnownLoop slow_loop{.natural_hz = 1.2, .damping = 0.6, .delay_s = 0.04};

Result<RateResponses> measured(const std::string& log, const ResponseQuery& query = {}) {
  const wire::Bytes bytes(reinterpret_cast<const std::uint8_t*>(log.data()), log.size());
  return measure_responses({log::Reader::from_bytes(bytes).value(), "log"}, query);
}

RateResponses responses_of(const Plan& plan) { return measured(log_of(plan)).value(); }

RateResponses responses_with(const std::function<void(Tick&)>& script) {
  return responses_of(Plan{.script = script});
}

void expect_loop(const StepResponse& response, const KnownLoop& loop, double within = 0.04) {
  EXPECT_NEAR(response.peak, loop.peak(), within);
  ASSERT_TRUE(response.rise_s);
  EXPECT_NEAR(*response.rise_s / loop.rise_s(), 1, 2 * within);
  for (const ResponsePoint& point : response.curve)
    ASSERT_NEAR(point.value, loop.step_at(point.time), 2.5 * within) << point.time;
}

void expect_only(const RateResponses& responses, const KnownLoop& loop, double within = 0.04) {
  ASSERT_EQ(responses.axes.size(), 1U) << to_text(responses);
  expect_loop(responses.axes[0], loop, within);
}

void expect_refused(const RateResponses& responses, ResponseObstacle obstacle,
                    const std::string& advice) {
  EXPECT_TRUE(responses.axes.empty()) << to_text(responses);
  ASSERT_FALSE(responses.refused.empty());
  EXPECT_EQ(name_of(responses.refused[0].obstacle), name_of(obstacle)) << to_text(responses);
  EXPECT_THAT(responses.refused[0].advice, HasSubstr(advice));
}

TEST(StepResponse, GivesTheFiguresOfAKnownLoop) {
  const RateResponses responses = responses_with([](Tick& now) { now.log_interval_ms = 5; });
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop, 0.02));
  const StepResponse& roll = responses.axes[0];
  EXPECT_EQ(roll.trust, Trust::good);
  EXPECT_NEAR(roll.overshoot_percent, 16.3, 2);
  EXPECT_NEAR(roll.peak_s, 0.127, 0.008);
  EXPECT_NEAR(roll.settling_s.value(), 0.162, 0.01);
  EXPECT_LT(roll.earliest_rise_s.value(), roll.rise_s.value());
  EXPECT_GT(roll.latest_rise_s.value(), roll.rise_s.value());
  EXPECT_NEAR(roll.loop.sample_hz.value(), 200, 0.1);
  EXPECT_EQ(roll.loop.target, "RATE.RDes");

  // The other two sticks were never touched.
  ASSERT_EQ(responses.refused.size(), 2U);
  EXPECT_EQ(responses.refused[1].loop.axis, RateAxis::yaw);
  EXPECT_EQ(responses.refused[1].obstacle, ResponseObstacle::no_movement);
}

TEST(StepResponse, ReadsEachVehiclesRecordsInTheirOwnUnit) {
  struct Case {
    LogKind kind;
    int mode;
    int interval_ms;
    KnownLoop loop;
    Actuators actuators;
    std::string gain;
  };
  for (const Case& each :
       {Case{LogKind::px4, 2, 10, usual_loop, Actuators::rotors, "MC_ROLLRATE_P"},
        Case{LogKind::plane, 5, 40, slow_loop, Actuators::surfaces, "RLL_RATE_P"},
        Case{LogKind::rover, 1, 50, slow_loop, Actuators::steering, "ATC_STR_RAT_P"}}) {
    SCOPED_TRACE(each.gain);
    const RateResponses responses = responses_of({.kind = each.kind, .script = [&](Tick& now) {
                                                    now.mode = each.mode;
                                                    now.log_interval_ms = each.interval_ms;
                                                    now.loop = each.loop;
                                                  }});
    ASSERT_NO_FATAL_FAILURE(expect_only(responses, each.loop));
    EXPECT_EQ(responses.axes[0].loop.actuators, each.actuators);
    EXPECT_EQ(responses.axes[0].loop.gains.at(0).name, each.gain);
  }
}

TEST(StepResponse, AFilteredTargetGivesTheResponseToTheUnfilteredOne) {
  for (const double cutoff_hz : {0, 12}) {
    SCOPED_TRACE(cutoff_hz);
    const RateResponses responses =
        responses_of({.kind = LogKind::copter_pid_only,
                      .script = [&](Tick& now) { now.target_cutoff_hz = cutoff_hz; }});
    ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
    EXPECT_GT(responses.axes[0].trust, Trust::poor);
  }
}

TEST(StepResponse, SaysWhenTheFilterOnTheTargetIsNotKnown) {
  const RateResponses responses = responses_of({.kind = LogKind::copter_pid_only});
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
  EXPECT_EQ(responses.axes[0].trust, Trust::poor);
  EXPECT_THAT(responses.axes[0].checks.back().text, HasSubstr("FLTT"));
}

TEST(StepResponse, TrustsFastTelemetryLittle) {
  for (const auto& [kind, target] : {std::pair(LogKind::copter_tlog, "PID_TUNING[1].desired"),
                                     {LogKind::px4_tlog, "ATTITUDE_TARGET.body_roll_rate"}}) {
    const RateResponses responses = responses_of({.kind = kind});
    ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
    EXPECT_EQ(responses.axes[0].loop.target, target);
    EXPECT_EQ(responses.axes[0].trust, Trust::poor);
    EXPECT_THAT(responses.axes[0].advice, HasSubstr("on-board log"));
  }
}

// Plain least squares finds a peak of 1.03 in this flight.
TEST(StepResponse, IsNotBiasedByGustsThatTheTargetAnswers) {
  const RateResponses responses = responses_of({.end_s = 70, .script = [](Tick& now) {
                                                  now.stick_deg = 5;
                                                  now.gust_deg_s = 8;
                                                  now.noise_deg_s = 0.3;
                                                }});
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop, 0.07));
  const StepResponse& roll = responses.axes[0];
  EXPECT_LT(roll.trust, Trust::good);
  EXPECT_NEAR(roll.peak, usual_loop.peak(), roll.peak_error);
  EXPECT_THAT(roll.advice, HasSubstr("calm air"));
  EXPECT_FALSE(roll.settling_s);
}

TEST(StepResponse, RefusesATargetThatOnlyAnswersGusts) {
  expect_refused(responses_with([](Tick& now) {
                   now.stick_deg = 0;
                   now.gust_deg_s = 25;
                 }),
                 ResponseObstacle::unexplained, "flick the stick");
}

TEST(StepResponse, RefusesSticksTooGentleForTheLoop) {
  expect_refused(responses_with([](Tick& now) {
                   now.stick_lag_s = 1.5;
                   now.stick_deg = 40;
                   now.noise_deg_s = 4;
                 }),
                 ResponseObstacle::no_movement, "sharply");
}

TEST(StepResponse, RefusesSamplesTooSlowForTheLoop) {
  expect_refused(responses_with([](Tick& now) { now.log_interval_ms = 100; }),
                 ResponseObstacle::too_slow, "LOG_BITMASK");
  expect_refused(responses_of({.kind = LogKind::px4,
                               .script =
                                   [](Tick& now) {
                                     now.log_interval_ms = 20;
                                     now.loop = {.natural_hz = 12, .delay_s = 0.005};
                                   }}),
                 ResponseObstacle::too_slow, "SDLOG_PROFILE");
  expect_refused(responses_with([](Tick& now) { now.is_logged = false; }),
                 ResponseObstacle::not_logged, "LOG_BITMASK");
}

TEST(StepResponse, UsesOnlyTheFastPartOfALogWithJitterGapsAndWildValues) {
  const RateResponses responses =
      responses_of({.end_s = 50, .script = [](Tick& now) {
                      const auto tick = static_cast<int>(std::lround(now.time * 1000));
                      now.log_interval_ms = now.time < 28 ? 100 : 8 + tick * 7 % 11 % 5;
                      now.is_logged = !now.is_in(36, 36.4);
                      if (now.is_in(40, 40.012)) now.logged_offset = 1e30;
                      if (now.is_in(42, 42.012))
                        now.logged_offset = std::numeric_limits<double>::quiet_NaN();
                    }});
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
  const std::vector<Span>& used = responses.axes[0].used;
  EXPECT_GT(used.front().begin, 29);
  EXPECT_TRUE(std::ranges::none_of(used, [](Span span) { return span.holds(36.2); }));
}

TEST(StepResponse, RefusesALogFullOfGaps) {
  expect_refused(responses_with([](Tick& now) { now.is_logged = std::fmod(now.time, 1.5) > 0.2; }),
                 ResponseObstacle::gaps, "SD card");
}

TEST(StepResponse, KeepsGainsApartAndFlightsWithTheSameGainsTogether) {
  const std::string log = log_of({.end_s = 66, .script = [](Tick& now) {
                                    if (now.is_in(26, 40)) {
                                      now.gain = 0.25;
                                      now.loop = ringing_loop;
                                    }
                                    if (now.is_in(42, 48)) now.is_flying = false;
                                    if (now.is_in(43, 47)) now.is_armed = false;
                                  }});
  const RateResponses both = measured(log).value();
  ASSERT_EQ(both.axes.size(), 2U) << to_text(both);
  expect_loop(both.axes[0], usual_loop);
  expect_loop(both.axes[1], ringing_loop);
  EXPECT_EQ(both.axes[0].loop.gains.at(0).value, 0.125);
  EXPECT_EQ(both.axes[1].loop.gains.at(0).value, 0.25);
  EXPECT_THAT(both.axes[0].loop.flights, ElementsAre(0, 1));
  EXPECT_THAT(both.axes[1].loop.flights, ElementsAre(0));

  expect_only(measured(log, {.flight = 1}).value(), usual_loop);
  expect_only(measured(log, {.span = Span{24, 42}}).value(), ringing_loop);
  EXPECT_EQ(measured(log, {.flight = 2}).error().code, ErrorCode::invalid_argument);
  EXPECT_EQ(measured(log, {.span = Span{30, 20}}).error().code, ErrorCode::invalid_argument);
}

TEST(StepResponse, KeepsAVtolsHoverApartFromItsCruise) {
  const RateResponses responses =
      responses_of({.kind = LogKind::px4_vtol, .end_s = 52, .script = [](Tick& now) {
                      now.is_cruising = now.time >= 28;
                      if (!now.is_cruising) return;
                      now.loop = slow_loop;
                      now.log_interval_ms = 20;
                    }});
  ASSERT_EQ(responses.axes.size(), 2U) << to_text(responses);
  EXPECT_EQ(responses.axes[0].loop.gains.at(0).name, "MC_ROLLRATE_P");
  expect_loop(responses.axes[0], usual_loop);
  EXPECT_EQ(responses.axes[1].loop.gains.at(0).name, "FW_RR_P");
  expect_loop(responses.axes[1], slow_loop);
}

TEST(StepResponse, UsesNoTimeOnTheGroundOrOutOfRateControl) {
  constexpr int autotune = 15;
  expect_refused(responses_with([](Tick& now) { now.is_flying = false; }),
                 ResponseObstacle::not_flown, "stick");
  expect_refused(responses_with([](Tick& now) { now.mode = autotune; }),
                 ResponseObstacle::not_flown, "stick");
  expect_refused(responses_of({.kind = LogKind::px4,
                               .script = [](Tick& now) { now.has_rate_control = false; }}),
                 ResponseObstacle::not_flown, "stick");
}

TEST(StepResponse, SaysWhenTheLogDoesNotShowThatItFlew) {
  const RateResponses responses = responses_with([](Tick& now) { now.is_state_logged = false; });
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
  EXPECT_EQ(responses.axes[0].trust, Trust::fair);
  EXPECT_EQ(responses.axes[0].checks.back().id, "airborne");
}

TEST(StepResponse, EndsAtALossOfControlButNotAtASharpStep) {
  const RateResponses responses = responses_of({.end_s = 44, .script = [](Tick& now) {
                                                  if (now.time < 30) return;
                                                  now.roll_offset_deg = 170;
                                                  now.loop = ringing_loop;
                                                }});
  ASSERT_NO_FATAL_FAILURE(expect_only(responses, usual_loop));
  EXPECT_LT(responses.axes[0].used.back().end, 30);

  expect_only(responses_with([](Tick& now) { now.roll_offset_deg = now.is_in(14, 14.3) ? 40 : 0; }),
              usual_loop);
}

// labels.tsv has what least squares in NumPy gives.
TEST(StepResponse, MatchesTheLabelledSimulatorFlight) {
  SKIP_WITHOUT_SHARED();
  const RateResponses responses =
      measured(test::read_text(test::shared_path("ardupilot/more-flights/copter-steps.bin")))
          .value();
  ASSERT_EQ(responses.axes.size(), 2U);
  EXPECT_NEAR(responses.axes[0].peak, 1.12, 0.03);
  EXPECT_NEAR(responses.axes[1].peak, 1.11, 0.03);
  for (const StepResponse& each : responses.axes) {
    EXPECT_NEAR(each.rise_s.value(), 0.030, 0.0025);
    EXPECT_EQ(each.trust, Trust::good);
  }
  EXPECT_EQ(responses.refused.at(0).loop.axis, RateAxis::yaw);
}

TEST(ResponseCommand, PrintsFiguresOrWhatToLog) {
  const test::TempFolder folder;
  const std::string log = folder.write("steps.bin", log_of({}));
  const test::Finished json = test::run_mavloom({"log", "response", log, "--json"});
  EXPECT_EQ(json.status, 0);
  const nlohmann::json axes = nlohmann::json::parse(json.out).at("axes");
  ASSERT_EQ(axes.size(), 1U);
  EXPECT_EQ(axes[0].at("axis"), "roll");
  EXPECT_NEAR(axes[0].at("rise_s").get<double>(), usual_loop.rise_s(), 0.005);
  EXPECT_NEAR(axes[0].at("peak").get<double>(), usual_loop.peak(), 0.04);

  const std::string text = test::run_mavloom({"log", "response", log}).out;
  EXPECT_THAT(text, testing::ContainsRegex("Peak +1.1[4-9] "));
  EXPECT_THAT(text, HasSubstr("ATC_RAT_RLL_P=0.125"));
  EXPECT_THAT(text, HasSubstr("pitch, yaw (rotors, flight 1, 12 to 30 s): no step response"));

  EXPECT_THAT(test::run_mavloom({"log", "response", log, "--from", "20", "--to", "23"}).out,
              HasSubstr("Only 3 s"));
  EXPECT_EQ(test::run_mavloom({"log", "response", log, "--from", "5", "--to", "4"}).status, 2);
  EXPECT_THAT(test::run_mavloom({"log", "response", log, "--flight", "2"}).err,
              HasSubstr("no such flight"));
}

}  // namespace
}  // namespace mavloom::analysis::tuning_flight
