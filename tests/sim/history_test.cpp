// What makes a flight one of an aircraft's history: its wear, its load, its board and its date.

#include <gmock/gmock.h>

#include "mavloom/log/contents.hpp"
#include "mavloom/log/summary.hpp"
#include "mavloom/sim/simulation.hpp"
#include "sim/board.hpp"
#include "sim/internals.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;

struct HoverMeans {
  MotorValues motors{};
  double widest_spread = 0;  // Between the motors, in any one step.
  double vibration = 0;
  double current = 0;
  double sag = 0;  // Volts below a full pack.
};

HoverMeans hover_in_still_air(const Condition& condition) {
  World world({}, condition);
  world.mean_wind = {};
  Events nobody;
  Autopilot autopilot(FlightStack::ardupilot, {}, nobody);
  constexpr int settled = 4000;
  constexpr int samples = 1000;
  HoverMeans means;
  for (int step = 0; step < settled + samples; ++step) {
    if (step == 200) {
      autopilot.arm();
      autopilot.take_off(10);
    }
    world.step(autopilot.control().motors, autopilot.is_armed(), 0.005);
    autopilot.step(world.readings(), 0.005);
    if (step < settled) continue;
    for (std::size_t i = 0; i < quad_x.size(); ++i)
      means.motors[i] += autopilot.control().motors[i] / samples;
    const auto [lowest, highest] = std::ranges::minmax(autopilot.control().motors);
    means.widest_spread = std::max(means.widest_spread, highest - lowest);
    means.vibration += world.readings().vibration.z / samples;
    means.current += world.airframe().current / samples;
    means.sag += (12.6 - world.airframe().voltage) / samples;
  }
  return means;
}

// A log that samples a spike at each GPS fix would show a motor as weak.
TEST(AircraftCondition, SoundMotorsAreDrivenAlikeAtEveryStep) {
  EXPECT_LT(hover_in_still_air({}).widest_spread, 0.08);
}

TEST(AircraftCondition, AWeakMotorAloneIsDrivenHarder) {
  const MotorValues motors = hover_in_still_air({.motor_strength = {1, 1, 0.9, 1}}).motors;
  EXPECT_NEAR(motors[2] / motors[3], 1 / 0.9, 0.01);
  EXPECT_NEAR(motors[0] / motors[3], 1, 0.01);
  EXPECT_NEAR(motors[1] / motors[3], 1, 0.01);
}

TEST(AircraftCondition, APayloadLoadsTheMotorsNearestToIt) {
  const MotorValues empty = hover_in_still_air({}).motors;
  const MotorValues laden =
      hover_in_still_air({.payload_kg = 0.3, .payload_forward_m = 0.05, .payload_right_m = 0.05})
          .motors;
  EXPECT_GT(laden[2] / empty[2], 1.2);
  // The centre of mass moves by 8.3 mm along each axis, and the motors are 163 mm out.
  EXPECT_NEAR(laden[0] / laden[2], 1.102, 0.01);
  EXPECT_NEAR(laden[1] / laden[2], 0.898, 0.01);
  EXPECT_NEAR(laden[3] / laden[2], 1, 0.01);
}

TEST(AircraftCondition, AWornPackSagsAndWornPropellersShake) {
  const HoverMeans fresh = hover_in_still_air({});
  const HoverMeans worn = hover_in_still_air({.battery_resistance_ohm = 0.05, .vibration = 2});
  EXPECT_NEAR(worn.sag - fresh.sag, 0.05 * worn.current - 0.025 * fresh.current, 0.01);
  EXPECT_NEAR(worn.vibration / fresh.vibration, 2, 0.05);
}

TEST(AircraftCondition, AValueOutOfRangeIsRefusedByName) {
  const auto refusal = [](const AircraftOptions& aircraft) {
    return fly_in_simulated_time({.aircraft = aircraft}).error().message;
  };
  using testing::StartsWith;
  EXPECT_THAT(refusal({.condition = {.motor_strength = {1, -1, 1, 1}}}),
              StartsWith("motor_strength"));
  EXPECT_THAT(refusal({.condition = {.payload_kg = NAN}}), StartsWith("payload_kg"));
  EXPECT_THAT(refusal({.boot_time = WallTime()}), StartsWith("boot_time"));
}

TEST(BoardIdentity, EachFormatHasTheBoardAndTheDate) {
  const WallTime boot = std::chrono::sys_days(2024y / 2 / 29) + 10h;
  for (const std::string_view name : {"a.bin", "a.ulg", "a.tlog"}) {
    SCOPED_TRACE(name);
    std::vector<std::uint8_t> bytes;
    SimulationOptions options{
        .aircraft = {.scenario = {.fault = Fault::motor, .seconds_after_arming = 8},
                     .board_id = 0x10000002A,
                     .boot_time = boot}};
    ASSERT_TRUE(direct_log(options, name, [&](std::string_view more) {
      bytes.insert(bytes.end(), more.begin(), more.end());
    }));
    ASSERT_TRUE(fly_in_simulated_time(options));
    const log::Reader reader = log::Reader::from_bytes(bytes).value();
    std::vector<std::string> said;
    for (const log::Text& text : log::read_texts(reader)) said.push_back(text.text);
    for (const log::Information& each : log::read_information(reader))
      said.push_back(each.key + " " + each.value);
    EXPECT_THAT(said,
                testing::Contains(name == "a.ulg" ? "sys_uuid 00010000000000000000000000010000002a"
                                                  : "mavloom 00000000 00000001 0000002A"));
    // A ULog begins at arming, 5 s after the boot. A DataFlash log stamps its units with the boot.
    const WallTime start{std::chrono::microseconds(log::summarize(reader).start_utc_us.value())};
    EXPECT_NEAR(to_seconds(start - boot), name == "a.ulg" ? 5 : 0, 1);
  }
}

TEST(BoardIdentity, ArduPilotsWordsAreLittleEndian) {
  EXPECT_THAT(board_uid(FlightStack::ardupilot, 0x0102030405060708),
              testing::ElementsAre(0, 0, 0, 0, 4, 3, 2, 1, 8, 7, 6, 5, 0, 0, 0, 0, 0, 0));
}

}  // namespace
}  // namespace mavloom::sim
