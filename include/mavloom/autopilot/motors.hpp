#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/vehicle.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::autopilot {

/// What decides which motors a vehicle has.
struct MotorFrame {
  Firmware firmware = Firmware::unknown;
  /// ArduPilot's FRAME_CLASS and FRAME_TYPE, which begin with Q_ on a quadplane.
  int frame_class = 0;
  int frame_type = 0;
  /// PX4's CA_ROTOR_COUNT, or 0.
  int rotor_count = 0;
  /// A rover's SERVOn_FUNCTION values.
  std::vector<int> output_functions;
};

struct Motor {
  /// The number in the autopilot's wiring diagrams, output functions and logs. It is 0 for a frame
  /// whose order is not known.
  int number = 0;
  /// Its place in ArduPilot's test order, in which 1 is the letter A and the order goes clockwise
  /// from the nose. It is 0 on PX4 and on rovers.
  int test_order = 0;
  /// Such as "motor 3 (D in test order)".
  std::string name;
};

/// The motors that `words` name. A number is always a motor's number, and a letter always a place
/// in ArduPilot's test order. "all", or no word, gives each motor, in test order.
Result<std::vector<Motor>> select_motors(const MotorFrame& frame,
                                         const std::vector<std::string>& words);

/// Runs a motor until `seconds` have passed, or until the next such command. With 0 seconds it
/// stops the motor. ArduPilot counts as armed meanwhile.
Command motor_test_command(Firmware firmware, const Motor& motor, int throttle_percent,
                           double seconds);

/// The number of the motor that an ArduPilot output with this SERVOn_FUNCTION drives. It is 0 for a
/// motor without a number, and empty for anything else.
std::optional<int> motor_of_function(Firmware firmware, int function);

/// The parameters that may give the function of a PX4 output. SERVO_OUTPUT_RAW does not say which
/// driver it is of.
std::vector<std::string> px4_function_parameters(int output);

/// Whether a PX4 output may be the motor's, by the values of those of these parameters that exist,
/// and by its value before the test.
bool may_be_px4_motor(const Motor& motor, const std::vector<int>& functions, int at_rest);

}  // namespace mavloom::autopilot
