#include "mavloom/node/ground/calibration.hpp"

#include "mavloom/messages/mag_cal_progress.hpp"
#include "mavloom/node/ground/reboot.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/service/parameter/server.hpp"
#include "sim/setup/on_the_bench.hpp"

namespace mavloom::sim {
namespace {

using namespace std::chrono_literals;
using node::Calibration;
using testing::HasSubstr;

class Calibrating : public OnTheBench {
 protected:
  service::Outcome<node::Calibrated> calibrate(Calibration calibration) {
    return node::calibrate(
        *ground, vehicle, calibration,
        {.on_instruction = [this](std::string_view line) { instructions.emplace_back(line); },
         .on_progress = [this](service::Progress step) { percent = step.done; },
         .wait_for_position =
             [this](std::string_view position) {
               positions.emplace_back(position);
               return positions.size() != declined_position;
             }});
  }

  std::ptrdiff_t station_heartbeats() const {
    return std::ranges::count(at_aircraft.all<msg::Heartbeat>(), msg::MavType::gcs,
                              &msg::Heartbeat::type);
  }

  std::vector<std::string> instructions;
  std::vector<std::string> positions;
  std::size_t declined_position = 0;
  std::uint64_t percent = 0;
};

INSTANTIATE_TEST_SUITE_P(, Calibrating, bench_settings(), testing::PrintToStringParamName());

TEST_P(Calibrating, SensorsAtRestNeedNoReboot) {
  for (const Calibration each : {Calibration::gyro, Calibration::gyro, Calibration::level,
                                 Calibration::level, Calibration::barometer}) {
    const auto result = calibrate(each);
    ASSERT_TRUE(result) << to_string(each) << ": " << result.message;
    EXPECT_FALSE(result.value.needs_reboot);
    EXPECT_FALSE(result.value.parameters.empty());
  }
  EXPECT_EQ(instructions.front(), "Keep the vehicle still");
  EXPECT_EQ(station_heartbeats() > 0, is_px4());
  loop.run_for(1s);
  EXPECT_TRUE(arm());
}

TEST_P(Calibrating, TheAccelerometerTakesSixPositions) {
  const auto result = calibrate(Calibration::accelerometer);
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT(percent, 50U);
  EXPECT_EQ(result.value.needs_reboot, !is_px4());
  if (is_px4()) {
    EXPECT_THAT(instructions, testing::Contains(testing::EndsWith("upside down, level")));
    return;
  }
  EXPECT_THAT(positions, testing::ElementsAre("level", "on its left side", "on its right side",
                                              "nose down", "nose up", "upside down"));
  EXPECT_FALSE(arm());
  ASSERT_TRUE(node::reboot(*ground, vehicle));
  EXPECT_TRUE(arm());
}

TEST_P(Calibrating, AnEarlierSuccessDoesNotConfirmACancelledCompass) {
  const auto first = calibrate(Calibration::compass);
  ASSERT_TRUE(first) << first.message;
  EXPECT_EQ(first.value.needs_reboot, !is_px4());

  const node::Subscription interrupt = cancel_after(9s);
  const auto second = calibrate(Calibration::compass);
  EXPECT_EQ(second.status, service::Status::failed);
  EXPECT_THAT(second.message, HasSubstr("has ended the compass calibration"));
  const std::size_t reports = at_aircraft.all<msg::MagCalProgress>().size();
  loop.run_for(2s);
  EXPECT_EQ(at_aircraft.all<msg::MagCalProgress>().size(), reports);
  EXPECT_NE(autopilot().setup_obstacle, "calibrating");
}

TEST_P(Calibrating, ACancelledAccelerometerCanBeBegunAgain) {
  declined_position = 2;
  const node::Subscription interrupt = is_px4() ? cancel_after(12s) : node::Subscription();
  const auto cancelled = calibrate(Calibration::accelerometer);
  EXPECT_THAT(cancelled.message, HasSubstr("has ended the accelerometer calibration"));
  EXPECT_FALSE(cancelled.value.needs_reboot);

  declined_position = 0;
  const auto again = calibrate(Calibration::accelerometer);
  EXPECT_TRUE(again) << again.message;
}

TEST_P(Calibrating, AMissingAirspeedSensorIsNoSuccess) {
  const auto result = calibrate(Calibration::airspeed);
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message, HasSubstr(is_px4() ? "airspeed" : "has no airspeed sensor"));
}

TEST_P(Calibrating, AnArmedVehicleIsSentNothing) {
  ASSERT_TRUE(arm());
  for (const Calibration each : {Calibration::gyro, Calibration::compass})
    EXPECT_THAT(calibrate(each).message, HasSubstr("is armed"));
  EXPECT_EQ(at_aircraft.commands(msg::MavCmd::preflight_calibration), 0);
  EXPECT_EQ(at_aircraft.commands(msg::MavCmd::do_start_mag_cal), 0);
  EXPECT_EQ(station_heartbeats(), 0);
}

class CalibratingArduPilot : public Calibrating {};
INSTANTIATE_TEST_SUITE_P(, CalibratingArduPilot,
                         testing::Values(BenchSetting{"Wire", FlightStack::ardupilot, 0}),
                         testing::PrintToStringParamName());

TEST_P(CalibratingArduPilot, ACancelAtTheLastPositionStoresNothing) {
  declined_position = 6;
  const auto result = calibrate(Calibration::accelerometer);
  EXPECT_THAT(result.message, HasSubstr("only a reboot can end"));
  EXPECT_TRUE(result.value.needs_reboot);
  EXPECT_EQ(calibrate(Calibration::accelerometer).cause, service::FailureKind::busy);
  EXPECT_EQ(autopilot().setup_obstacle, "");
}

TEST_P(CalibratingArduPilot, AnAckWithoutNewValuesConfirmsNothing) {
  ASSERT_TRUE(calibrate(Calibration::gyro));
  // Without the aircraft, a vehicle in its place accepts everything and does nothing.
  aircraft.reset();
  node::Vehicle idle(air, {.heartbeat = vehicle.heartbeat});
  idle.commands().handle_others([](const service::CommandRequest& asked) { asked.accept(); });
  service::ParameterServer parameters(idle.host(), {.encoding = service::ParameterEncoding::cast});
  ASSERT_TRUE(parameters.declare({"AHRS_TRIM_X", 0.5F}));
  parameters.set_booted();
  const auto result = calibrate(Calibration::level);
  EXPECT_EQ(result.status, service::Status::unconfirmed);
  EXPECT_THAT(result.message, HasSubstr("AHRS_TRIM_X is as it was"));
}

class CalibratingPx4 : public Calibrating {};
INSTANTIATE_TEST_SUITE_P(, CalibratingPx4,
                         testing::Values(BenchSetting{"Wire", FlightStack::px4, 0}),
                         testing::PrintToStringParamName());

TEST_P(CalibratingPx4, WeHaveCeasedToCountAsItsStationOnReturn) {
  ASSERT_TRUE(set_parameter("NAV_DLL_ACT", 2));
  std::ptrdiff_t heartbeats = 0;
  Instant last_counted;
  const node::Subscription watching = loop.every(100ms, [&] {
    if (station_heartbeats() != heartbeats) last_counted = loop.now();
    heartbeats = station_heartbeats();
  });
  ASSERT_TRUE(calibrate(Calibration::gyro));
  EXPECT_GT(heartbeats, 0);
  EXPECT_GT(loop.now() - last_counted, 12500ms);
  EXPECT_THAT(instructions.back(), HasSubstr("Do not arm for 14 s"));
}

// Another PX4 that hears whatever we send.
struct NeighbouringPx4 {
  NeighbouringPx4(node::Hub& hub, const msg::Heartbeat& heartbeat, int station_failsafe)
      : vehicle(hub, {.address = {2, 1}, .heartbeat = heartbeat}) {
    EXPECT_TRUE(parameters.declare({"NAV_DLL_ACT", station_failsafe}));
    parameters.set_booted();
  }

  node::Vehicle vehicle;
  service::ParameterServer parameters{vehicle.host()};
};

TEST_P(CalibratingPx4, WeNeverCountAsTheStationOfANeighbourWithThatFailsafe) {
  NeighbouringPx4 neighbour(air, vehicle.heartbeat, 2);
  EXPECT_THAT(calibrate(Calibration::gyro).message, HasSubstr("2/1 on this link has a failsafe"));
  EXPECT_EQ(station_heartbeats(), 0);
  EXPECT_EQ(at_aircraft.commands(msg::MavCmd::preflight_calibration), 0);

  ASSERT_TRUE(neighbour.parameters.set("NAV_DLL_ACT", 0));
  EXPECT_TRUE(calibrate(Calibration::gyro));
}

TEST_P(CalibratingPx4, WeCeaseToCountAsAStationWhenANeighbourAppears) {
  std::optional<NeighbouringPx4> neighbour;
  Instant appeared;
  std::ptrdiff_t heartbeats = 0;
  const node::Subscription watching = loop.every(100ms, [&] {
    if (!neighbour && station_heartbeats() > 0) {
      neighbour.emplace(air, vehicle.heartbeat, 2);
      appeared = loop.now();
    }
    if (neighbour && loop.now() < appeared + 1500ms) heartbeats = station_heartbeats();
  });
  static_cast<void>(calibrate(Calibration::compass));
  EXPECT_EQ(station_heartbeats(), heartbeats);
  EXPECT_THAT(instructions, testing::Contains(HasSubstr("Another PX4 has appeared")));
}

// In place of the aircraft, this stores a value for any command and sends no text.
struct WordlessPx4 {
  WordlessPx4(node::Hub& hub, const msg::Heartbeat& heartbeat, const std::string& name, float value)
      : vehicle(hub, {.heartbeat = heartbeat}) {
    EXPECT_TRUE(parameters.declare({"NAV_DLL_ACT", 0}));
    EXPECT_TRUE(parameters.declare({name, 1.0F}));
    parameters.set_booted();
    vehicle.commands().handle_others([this, name, value](const service::CommandRequest& asked) {
      asked.accept();
      EXPECT_TRUE(parameters.set(name, value));
    });
  }

  node::Vehicle vehicle;
  service::ParameterServer parameters{vehicle.host()};
};

TEST_P(CalibratingPx4, ALevelThatIsFarOffGetsARemark) {
  aircraft.reset();
  WordlessPx4 leaning(air, vehicle.heartbeat, "SENS_BOARD_X_OFF", -28);
  EXPECT_THAT(calibrate(Calibration::level).message, HasSubstr("-28.0, which is unusually large"));
}

TEST_P(CalibratingPx4, AnAirspeedOffsetThatAFailureHasZeroedConfirmsNothing) {
  aircraft.reset();
  WordlessPx4 failing(air, vehicle.heartbeat, "SENS_DPRES_OFF", 0);
  EXPECT_THAT(calibrate(Calibration::airspeed).message, HasSubstr("its result was lost"));
}

TEST_P(CalibratingPx4, StoredValuesStandInForLostTexts) {
  ASSERT_TRUE(connect(std::string(radio_link) + "?block-msg-id-in=253"));
  EXPECT_TRUE(calibrate(Calibration::level));
  EXPECT_EQ(calibrate(Calibration::airspeed).status, service::Status::unconfirmed);
}

}  // namespace
}  // namespace mavloom::sim
