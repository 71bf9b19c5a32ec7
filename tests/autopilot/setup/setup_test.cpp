#include <gmock/gmock.h>

#include "mavloom/autopilot/calibration.hpp"
#include "mavloom/autopilot/motors.hpp"

namespace mavloom::autopilot {
namespace {

std::string motors_named(const MotorFrame& frame, const std::vector<std::string>& words = {}) {
  const auto motors = select_motors(frame, words);
  if (!motors) return motors.error().message;
  std::string names;
  for (const Motor& motor : *motors) names += motor.name + "; ";
  return names;
}

TEST(MotorNames, ANumberIsNeverAPlaceInTheTestOrder) {
  const MotorFrame quad_x{Firmware::copter, 1, 1};
  EXPECT_EQ(motors_named(quad_x, {"2", "b"}),
            "motor 2 (C in test order); motor 4 (B in test order); ");
  const Motor second = select_motors(quad_x, {"2"})->front();
  EXPECT_EQ(motor_test_command(Firmware::copter, second, 10, 2).params[0], 3);
  EXPECT_EQ(motors_named({Firmware::copter, 1, 0}, {"1"}), "motor 1 (B in test order); ");
}

TEST(MotorNames, ATricoptersTailServoIsNoMotor) {
  EXPECT_THAT(motors_named({Firmware::copter, 7, 1}, {"C"}),
              testing::EndsWith("give 1 or A, 2 or D, 4 or B"));
}

TEST(MotorNames, AnUnknownFrameTakesOnlyLetters) {
  const MotorFrame scripted{Firmware::copter, 15, 0};
  EXPECT_THAT(motors_named(scripted, {"1"}), testing::HasSubstr("give a letter"));
  EXPECT_THAT(motors_named(scripted), testing::HasSubstr("give a letter"));
  EXPECT_EQ(motors_named(scripted, {"E"}), "motor E in test order; ");
}

TEST(MotorNames, ARoverHasThoseOfItsOutputsButNotItsSteering) {
  EXPECT_EQ(motors_named({.firmware = Firmware::rover, .output_functions = {26, 0, 70}}),
            "motor 1 (throttle); ");
  EXPECT_EQ(motors_named({.firmware = Firmware::rover, .output_functions = {73, 0, 74}}),
            "motor 3 (left throttle); motor 4 (right throttle); ");
}

TEST(MotorNames, AHelicopterAndASubmarineAreRefused) {
  EXPECT_EQ(select_motors({Firmware::copter, 6}, {"A"}).error().code, ErrorCode::unsupported);
  EXPECT_EQ(select_motors({Firmware::sub}, {"1"}).error().code, ErrorCode::unsupported);
}

TEST(Px4Outputs, OneThatTwoDriversUseIsAMotorsOnlyIfItRestsLow) {
  const Motor second{.number = 2};
  EXPECT_TRUE(may_be_px4_motor(second, {}, 0));
  EXPECT_TRUE(may_be_px4_motor(second, {102, 0}, 1500));
  EXPECT_TRUE(may_be_px4_motor(second, {201, 102}, 1000));
  EXPECT_FALSE(may_be_px4_motor(second, {201, 102}, 1500));
  EXPECT_FALSE(may_be_px4_motor(second, {201, 0}, 1000));
}

TEST(CalibrationTexts, NameSidesByHowTheVehicleLies) {
  EXPECT_EQ(read_calibration_text(Calibration::compass, "[cal] pending: back up down")->words,
            "Hold the vehicle still in one of these positions: nose up, upside down, level");
  EXPECT_EQ(
      read_calibration_text(Calibration::compass, "[cal] left side calibration: progress <42>")
          ->percent,
      42U);
}

TEST(CalibrationTexts, AnotherSensorsSuccessIsNotOurs) {
  EXPECT_FALSE(read_calibration_text(Calibration::compass, "[cal] calibration done: gyro"));
  EXPECT_EQ(read_calibration_text(Calibration::compass, "[cal] calibration done: mag")->kind,
            CalibrationText::Kind::done);
}

}  // namespace
}  // namespace mavloom::autopilot
