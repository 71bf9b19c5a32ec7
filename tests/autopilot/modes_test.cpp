#include "mavloom/autopilot/modes.hpp"

#include <gtest/gtest.h>

#include <string>

#include "mavloom/messages/enums/copter_mode.hpp"
#include "mavloom/messages/enums/plane_mode.hpp"
#include "mavloom/messages/enums/rover_mode.hpp"
#include "mavloom/messages/enums/sub_mode.hpp"
#include "mavloom/messages/enums/tracker_mode.hpp"

namespace mavloom::autopilot {
namespace {

using msg::MavType;

msg::Heartbeat ardupilot_claiming(MavType type) { return {type, msg::MavAutopilot::ardupilotmega}; }

template <class Enum>
void expect_as_defined(Firmware firmware, const std::string& prefix) {
  for (std::uint32_t number = 0; number < 64; ++number) {
    const std::string defined(name_of(static_cast<Enum>(number)));
    EXPECT_EQ(mode_name(firmware, number),
              defined.empty() ? std::to_string(number) : defined.substr(prefix.size()));
  }
}

TEST(Modes, ArduPilotsAgreeWithTheMessageDefinitions) {
  expect_as_defined<msg::CopterMode>(Firmware::copter, "COPTER_MODE_");
  expect_as_defined<msg::PlaneMode>(Firmware::plane, "PLANE_MODE_");
  expect_as_defined<msg::RoverMode>(Firmware::rover, "ROVER_MODE_");
  expect_as_defined<msg::SubMode>(Firmware::sub, "SUB_MODE_");
  expect_as_defined<msg::TrackerMode>(Firmware::tracker, "TRACKER_MODE_");
}

TEST(Modes, AnUnknownFirmwareHasOnlyNumbers) {
  EXPECT_FALSE(find_mode(Firmware::unknown, "rtl"));
  EXPECT_EQ(find_mode(Firmware::unknown, "6"), 6);
  EXPECT_EQ(mode_name(Firmware::unknown, 6), "6");
}

TEST(Modes, Px4sNavigationStatesAndModesAreNamedAlike) {
  for (const NamedMode& mode : modes_of(Firmware::px4)) {
    if (mode.name == "READY") continue;
    EXPECT_EQ(px4_navigation_state_name(px4_navigation_state(mode.custom_mode).value_or(-1)),
              mode.name);
  }
  EXPECT_EQ(px4_navigation_state_name(6), "POSITION_SLOW");
  EXPECT_EQ(px4_navigation_state_name(9), "9");
}

TEST(Modes, NoneIsAskedForThatWouldArriveAsAnother) {
  EXPECT_FALSE(mode_command(Family::ardupilot, 262));  // Its low byte is RTL.
  EXPECT_FALSE(mode_command(Family::px4, 0x00030004));
  EXPECT_FALSE(mode_command(Family::px4, find_mode(Firmware::px4, "orbit").value()));
  EXPECT_EQ(mode_in_command(Family::px4, mode_command(Family::px4, 0x05040000).value()),
            0x05040000);
  EXPECT_EQ(mode_in_command(Family::ardupilot, mode_command(Family::ardupilot, 6).value()), 6);
}

TEST(Firmwares, ATwoRotorTypeTellsNothingOnArduPilot) {
  const msg::Heartbeat two_rotors = ardupilot_claiming(MavType::vtol_tailsitter_duorotor);
  EXPECT_EQ(likely_firmware(two_rotors), Firmware::unknown);
  EXPECT_EQ(firmware_with_parameter(two_rotors, "FRAME_CLASS"), Firmware::copter);
  EXPECT_EQ(firmware_with_parameter(two_rotors, "Q_ENABLE"), Firmware::plane);
  EXPECT_EQ(airframe_of(Firmware::unknown, two_rotors.type).kind, VehicleKind::unknown);
  EXPECT_EQ(airframe_of(Firmware::copter, two_rotors.type).kind, VehicleKind::helicopter);
  EXPECT_EQ(airframe_of(Firmware::px4, two_rotors.type).kind, VehicleKind::plane);
  EXPECT_EQ(firmware_with_parameter(ardupilot_claiming(MavType::ground_rover), "FRAME_CLASS"),
            Firmware::rover);
}

TEST(Firmwares, OnlyAPlanesTypeLeavesNoDoubt) {
  EXPECT_TRUE(is_firmware_in_doubt(ardupilot_claiming(MavType::quadrotor)));
  EXPECT_FALSE(is_firmware_in_doubt(ardupilot_claiming(MavType::vtol_tiltrotor)));
  EXPECT_FALSE(is_firmware_in_doubt({MavType::quadrotor, msg::MavAutopilot::px4}));
  EXPECT_EQ(airframe_of(Firmware::plane, MavType::quadrotor).kind, VehicleKind::plane);
}

TEST(Firmwares, AreReadFromBannersAlone) {
  EXPECT_EQ(firmware_in_banner("ArduCopter V4.5.7 (2a3dc4b7)"), Firmware::copter);
  EXPECT_EQ(firmware_in_banner("APM:Copter V3.3 (d6053245)"), Firmware::copter);
  EXPECT_EQ(firmware_in_banner("AntennaTracker V4.7.0-dev"), Firmware::tracker);
  EXPECT_EQ(firmware_in_banner("QuadPlane Frame: QUAD/X"), Firmware::unknown);
  EXPECT_EQ(firmware_in_banner("Plane Version unknown"), Firmware::unknown);
}

}  // namespace
}  // namespace mavloom::autopilot
