#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "analysis/scripted_flight.hpp"
#include "mavloom/analysis/version.hpp"
#include "mavloom/sim/simulation.hpp"
#include "support/files.hpp"

namespace mavloom::analysis {
namespace {

// It is NaN if the flight lacks the figure.
double figure_in(const Report& report, std::string_view name, std::optional<int> instance = {}) {
  const Figure* figure = report.flights.at(0).figure(name, instance);
  return figure == nullptr ? std::nan("") : figure->value;
}

std::string worn_log(std::string_view name, const sim::Condition& condition) {
  std::string bytes;
  sim::SimulationOptions options{.aircraft = {.condition = condition}};
  EXPECT_TRUE(sim::direct_log(options, name, [&](std::string_view more) { bytes += more; }));
  EXPECT_TRUE(sim::fly_in_simulated_time(options));
  return bytes;
}

Report figures_of_shared(const std::string& path) {
  return report_of(test::read_text(test::shared_path(path)));
}

void draw_20_amperes(Moment& now) {
  now.current = now.is_flying ? 20 : 1;
  now.voltage = 16.5 - 0.04 * now.current;
}

TEST(Figures, AreAlikeInEveryFormat) {
  for (const Dress dress : all_dresses) {
    const std::string bytes = log_of(dress, draw_20_amperes);
    const Report report = report_of(bytes);
    const double flown_s = figure_in(report, "time_flown");
    EXPECT_NEAR(flown_s, 51, 2);
    EXPECT_NEAR(figure_in(report, "max_height"), 18, 0.1);
    EXPECT_NEAR(figure_in(report, "battery_resistance", 0), 0.04, 0.0005);
    EXPECT_NEAR(figure_in(report, "hover_power", 0), 20 * 15.7, 0.5);
    EXPECT_NEAR(figure_in(report, "charge_used", 0), (20 * 51 + 4) / 3.6, 5);
    EXPECT_NEAR(figure_in(report, "energy_used", 0), (20 * 15.7 * 51 + 4 * 16.5) / 3600, 0.1);
    EXPECT_NEAR(figure_in(report, "vibration"), dress == Dress::ulog ? 0.49 : 3, 0.01);
    for (const Figure& figure : report.flights[0].figures) {
      EXPECT_FALSE(figure.evidence.empty()) << figure.name;
      EXPECT_THAT(verify(figure.evidence, input_of(bytes).reader), testing::IsEmpty());
    }
  }
}

TEST(Figures, HoverThrottleLeavesOutClimbs) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_flying) now.throttle = now.climb == 0 ? 41 : 60;
  }));
  EXPECT_NEAR(figure_in(report, "hover_throttle"), 41, 0.3);
  EXPECT_EQ(report.flights[0].figure("hover_throttle")->scale, "ardupilot");
}

TEST(Figures, AreAbsentWithoutSteadyFlight) {
  const Report report = report_of(log_of(Dress::dataflash, [](Moment& now) {
    if (now.is_flying) now.roll = now.target_roll = 25;
  }));
  EXPECT_THAT(figure_in(report, "hover_throttle"), testing::IsNan());
  EXPECT_THAT(figure_in(report, "motor_balance", 1), testing::IsNan());
  EXPECT_GT(figure_in(report, "vibration"), 0);
}

TEST(Figures, OfAPlaneHaveNoHover) {
  const Report report =
      report_of(log_of(Dress::dataflash, draw_20_amperes, {.mav_type = plane_type}));
  EXPECT_THAT(figure_in(report, "hover_throttle"), testing::IsNan());
  EXPECT_THAT(figure_in(report, "hover_power", 0), testing::IsNan());
  EXPECT_NEAR(figure_in(report, "battery_resistance", 0), 0.04, 0.0005);
}

TEST(Figures, OfABatteryNeedACurrentThatIsMeasured) {
  for (const double stuck_a : {0.0, 0.2, 30.0}) {
    const Report report = report_of(log_of(Dress::dataflash, [&](Moment& now) {
      draw_20_amperes(now);
      now.current = stuck_a;
    }));
    for (const char* name : {"battery_resistance", "charge_used", "energy_used", "hover_power"})
      EXPECT_THAT(figure_in(report, name, 0), testing::IsNan()) << name << " at " << stuck_a;
  }
}

TEST(Figures, ResistanceNeedsAVoltageThatFollowsTheCurrent) {
  for (const double swing_v : {0.0, 1.0}) {
    const Report report = report_of(log_of(Dress::dataflash, [&](Moment& now) {
      draw_20_amperes(now);
      now.voltage = 16 + swing_v * std::sin(now.time * 1.3);
    }));
    EXPECT_THAT(figure_in(report, "battery_resistance", 0), testing::IsNan());
  }
}

TEST(Figures, ResistanceNeedsALargeChangeOfCurrent) {
  const std::string bytes = log_of(Dress::dataflash, [](Moment& now) {
    now.current = !now.is_flying ? 1 : now.is_faulty() ? 27 : 20;
    now.voltage = 16.5 - 0.04 * now.current;
  });
  const Report report = report_of(filtered(bytes, [](auto type, double time) {
    return type != "BAT" || time < 11 || (time > 16 && time < 60);
  }));
  EXPECT_THAT(figure_in(report, "battery_resistance", 0), testing::IsNan());
  EXPECT_NEAR(figure_in(report_of(bytes), "battery_resistance", 0), 0.04, 0.0005);
}

TEST(Figures, TotalsAreAbsentIfRecordsAreLost) {
  const Report report =
      report_of(filtered(log_of(Dress::dataflash, draw_20_amperes), [](auto type, double time) {
        return type != "BAT" || time < 30 || time > 45;
      }));
  EXPECT_THAT(figure_in(report, "charge_used", 0), testing::IsNan());
  EXPECT_NEAR(figure_in(report, "battery_resistance", 0), 0.04, 0.0005);
}

TEST(Figures, TellAWeakMotorFromAShiftedLoad) {
  for (const char* name : {"a.bin", "a.ulg"}) {
    // Motor 3 is at the front left, and 4 lies opposite.
    const Report weak = report_of(
        worn_log(name, {.motor_strength = {1, 1, 0.9, 1}, .battery_resistance_ohm = 0.06}));
    EXPECT_GT(figure_in(weak, "motor_balance", 3), 7);
    EXPECT_NEAR(figure_in(weak, "motor_balance", 4), figure_in(weak, "motor_balance", 1), 1.5);
    EXPECT_NEAR(figure_in(weak, "motor_balance_tilt", 3),
                2 * figure_in(weak, "motor_balance_yaw", 3), 1.5);
    EXPECT_NEAR(figure_in(weak, "battery_resistance", 0), 0.06, 0.002);
  }
  const Report laden = report_of(
      worn_log("a.bin", {.payload_kg = 0.3, .payload_forward_m = 0.04, .payload_right_m = -0.04}));
  EXPECT_GT(figure_in(laden, "motor_balance_tilt", 3), 5);
  EXPECT_LT(figure_in(laden, "motor_balance", 4), -5);
  EXPECT_NEAR(figure_in(laden, "motor_balance_yaw", 3), 0, 1);
}

TEST(Figures, BalanceIsAbsentIfTheSamplesScatterTooMuch) {
  const Report report = report_of(log_of(Dress::tlog, [](Moment& now) {
    if (!now.is_flying) return;
    now.motors[0] += std::round(250 * std::sin(now.time * now.time));
    now.motors[1] -= std::round(250 * std::sin(now.time * now.time));
  }));
  EXPECT_THAT(figure_in(report, "motor_balance", 1), testing::IsNan());
}

// The expected values are the autopilots' own estimates, from fields that the analyser never reads.
TEST(Figures, AgreeWithTheAutopilotsOwnEstimates) {
  SKIP_WITHOUT_SHARED();
  const Report small = figures_of_shared("real-flights/diaven-2-hover-ok.bin");
  EXPECT_NEAR(figure_in(small, "battery_resistance", 0), 0.1037, 0.006);  // BAT.Res
  EXPECT_NEAR(figure_in(small, "charge_used", 0), 182.8, 1);              // BAT.CurrTot
  EXPECT_NEAR(figure_in(small, "energy_used", 0), 2.505, 0.02);           // BAT.EnrgTot
  const Report large = figures_of_shared("real-flights/quiver-129-ok.bin");
  EXPECT_NEAR(figure_in(large, "battery_resistance", 0), 0.019, 0.002);
  EXPECT_NEAR(figure_in(large, "hover_throttle"), 35.1, 1.5);  // CTUN.ThH
  const Report px4 = figures_of_shared("real-flights/mercy-82-ok.ulg");
  EXPECT_NEAR(figure_in(px4, "charge_used", 0), 142.4, 1.5);  // battery_status.discharged_mah
  const Report px4_simulated = figures_of_shared("px4/flights/quad_link_loss.ulg");
  EXPECT_NEAR(figure_in(px4_simulated, "hover_throttle"), 50, 2);  // hover_thrust_estimate
  EXPECT_THAT(figure_in(px4_simulated, "battery_resistance", 0), testing::IsNan());
}

TEST(Figures, LeaveOutTheTimeAfterAnImpact) {
  SKIP_WITHOUT_SHARED();
  // It takes off at 46.8 s, hits the ground at 73.1 s, and lies armed until 93.1 s.
  const Report report = figures_of_shared("ardupilot/flights/motor_failure.bin");
  EXPECT_NEAR(report.flights.at(0).flown_s, 26.3, 0.2);
  EXPECT_NEAR(figure_in(report, "time_flown"), 26.3, 0.2);
}

TEST(Figures, OfATlogAgreeWithThoseFromOnBoard) {
  SKIP_WITHOUT_SHARED();
  const Report received = figures_of_shared("ardupilot/flights/healthy.tlog");
  const Report onboard = figures_of_shared("ardupilot/flights/healthy.bin");
  for (const char* name : {"vibration", "hover_throttle", "distance", "max_height", "time_flown"})
    EXPECT_NEAR(figure_in(received, name) / figure_in(onboard, name), 1, 0.01) << name;
  // This is the resistance of the battery in ArduPilot's simulator.
  EXPECT_NEAR(figure_in(received, "battery_resistance", 0), 0.01, 0.0003);
  EXPECT_NEAR(figure_in(onboard, "battery_resistance", 0), 0.01, 0.0003);
  EXPECT_LT(
      std::abs(received.flights[0].start_utc_us.value() - onboard.flights[0].start_utc_us.value()),
      1'500'000);
}

TEST(AnalyserVersion, IsSixteenHexadecimalDigits) {
  EXPECT_THAT(std::string(analyser_version()), testing::MatchesRegex("[0-9a-f]{16}"));
}

}  // namespace
}  // namespace mavloom::analysis
