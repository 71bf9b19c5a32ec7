#include "mavloom/autopilot/motors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "mavloom/base/text.hpp"

namespace mavloom::autopilot {
namespace {

constexpr int px4_most_motors = 12;
constexpr int any_frame_type = -1;
constexpr int rover_steering_function = 26;

// The letters are the places of motors 1, 2, 3 and so on in the test order, as of ArduPilot 4.7. A
// dash is a number that no motor has. The first row that fits is taken.
struct TestOrder {
  int frame_class;
  int frame_type;
  std::string_view letters;
};

// clang-format off
constexpr TestOrder test_orders[] = {
    {1, 0, "BDAC"}, {1, 1, "ACDB"}, {1, 2, "ACDB"}, {1, 3, "ACDB"}, {1, 4, "ACDB"}, {1, 5, "ACDB"},
    {1, 6, "BDAC"}, {1, 12, "BACD"}, {1, 13, "ADCB"}, {1, 14, "ABCD"}, {1, 16, "BDAC"},
    {1, 17, "ACDB"}, {1, 18, "BACD"}, {1, 19, "ABCD"},
    {2, 0, "ADEBFC"}, {2, 1, "BEFCAD"}, {2, 3, "BEFCAD"}, {2, 13, "AFEDCB"}, {2, 14, "ABCDEF"},
    {3, 0, "AEBDHFGC"}, {3, 1, "AEBDHFGC"}, {3, 2, "GCFDHBAE"}, {3, 3, "AEBDHFGC"},
    {3, 13, "AHGFEDCB"}, {3, 14, "ABCDEFGH"}, {3, 15, "EAFHDBCG"},
    {4, 0, "AGECHBDF"}, {4, 1, "AGECHBDF"}, {4, 2, "AGECHBDF"}, {4, 3, "AGECHBDF"},
    {4, 12, "CAEGDBFH"}, {4, 14, "ABCDEFGH"}, {4, 18, "CAEGDBFH"},
    {5, 10, "ABCDEF"}, {5, 11, "CAEDBF"}, {5, any_frame_type, "BEFDAC"},
    {7, 6, "CD-A"}, {7, any_frame_type, "AD-B"},
    {8, any_frame_type, "----EF"}, {9, any_frame_type, "----EF"},
    {12, any_frame_type, "ABCDEFGHIJKL"}, {14, any_frame_type, "ABCDEFGHIJ"},
};
// clang-format on

// A rover numbers these as it does the motors of an omni frame.
struct RoverOutput {
  int function;
  std::string_view name;
};
constexpr std::array<RoverOutput, 4> rover_outputs = {{{70, "throttle"},
                                                       {rover_steering_function, "steering"},
                                                       {73, "left throttle"},
                                                       {74, "right throttle"}}};

Motor numbered_motor(int number) { return {number, 0, fmt::format("motor {}", number)}; }

Motor lettered_motor(int number, char letter) {
  return {number, letter - 'A' + 1,
          number == 0 ? fmt::format("motor {} in test order", letter)
                      : fmt::format("motor {} ({} in test order)", number, letter)};
}

struct MotorChoice {
  std::vector<Motor> motors;
  /// False if these are only the motors that the vehicle may have.
  bool has_each = true;
  std::string how_to_name;
};

MotorChoice px4_motors(int count) {
  MotorChoice choice{.has_each = count > 0};
  const int last = count > 0 ? std::min(count, px4_most_motors) : px4_most_motors;
  for (int number = 1; number <= last; ++number) choice.motors.push_back(numbered_motor(number));
  choice.how_to_name = fmt::format("give a number from 1 to {}", last);
  return choice;
}

// The steering is no motor, unless an omni frame has one in its place.
MotorChoice rover_motors(const std::vector<int>& functions) {
  MotorChoice choice{.how_to_name = "give"};
  int number = 0;
  for (const RoverOutput& output : rover_outputs) {
    Motor motor = numbered_motor(++number);
    const auto drives_it = [&](int function) {
      return function != rover_steering_function &&
             motor_of_function(Firmware::rover, function) == number;
    };
    if (std::ranges::none_of(functions, drives_it)) continue;
    if (std::ranges::count(functions, output.function) > 0)
      motor.name += fmt::format(" ({})", output.name);
    choice.how_to_name +=
        fmt::format("{} {} for {}", choice.motors.empty() ? "" : ",", number, motor.name);
    choice.motors.push_back(motor);
  }
  choice.has_each = !choice.motors.empty();
  if (!choice.has_each) choice.how_to_name = "no SERVOn_FUNCTION of this rover is a motor's";
  return choice;
}

MotorChoice multicopter_motors(const MotorFrame& frame) {
  const auto* order = std::ranges::find_if(test_orders, [&](const TestOrder& each) {
    return each.frame_class == frame.frame_class &&
           (each.frame_type == frame.frame_type || each.frame_type == any_frame_type);
  });
  MotorChoice choice{.has_each = order != std::end(test_orders)};
  if (!choice.has_each) {
    for (char letter = 'A'; letter <= 'Z'; ++letter)
      choice.motors.push_back(lettered_motor(0, letter));
    choice.how_to_name = fmt::format(
        "the motors of frame class {} and type {} are not known, so give a letter of the test "
        "order",
        frame.frame_class, frame.frame_type);
    return choice;
  }
  for (std::size_t i = 0; i < order->letters.size(); ++i) {
    if (order->letters[i] == '-') continue;
    choice.how_to_name +=
        fmt::format("{} {} or {}", choice.motors.empty() ? "give" : ",", i + 1, order->letters[i]);
    choice.motors.push_back(lettered_motor(static_cast<int>(i) + 1, order->letters[i]));
  }
  std::ranges::sort(choice.motors, {}, &Motor::test_order);
  return choice;
}

Result<MotorChoice> motors_of(const MotorFrame& frame) {
  if (frame.firmware == Firmware::px4) return px4_motors(frame.rotor_count);
  if (frame.firmware == Firmware::rover) return rover_motors(frame.output_functions);
  const std::optional<Airframe> airframe = copter_airframe(frame.frame_class);
  if (airframe && airframe->kind == VehicleKind::helicopter)
    return fail(ErrorCode::unsupported, "a helicopter's rotor is not run by a motor test");
  if (frame.firmware == Firmware::copter || frame.firmware == Firmware::plane)
    return multicopter_motors(frame);
  return fail(ErrorCode::unsupported, "this autopilot's motor test is not known");
}

bool is_motor_called(const Motor& motor, const std::string& word) {
  if (motor.number != 0 && word == std::to_string(motor.number)) return true;
  return motor.test_order != 0 &&
         base::to_upper(word) == std::string(1, static_cast<char>('A' + motor.test_order - 1));
}

}  // namespace

Result<std::vector<Motor>> select_motors(const MotorFrame& frame,
                                         const std::vector<std::string>& words) {
  const Result<MotorChoice> choice = motors_of(frame);
  if (!choice) return fail(choice.error());
  if (words.empty() || (words.size() == 1 && base::equal_ignoring_case(words[0], "all"))) {
    if (choice->has_each) return choice->motors;
    return fail(ErrorCode::invalid_argument, "name the motors to test: " + choice->how_to_name);
  }
  std::vector<Motor> selected;
  for (const std::string& word : words) {
    const auto found = std::ranges::find_if(
        choice->motors, [&](const Motor& motor) { return is_motor_called(motor, word); });
    if (found == choice->motors.end()) {
      return fail(
          ErrorCode::invalid_argument,
          fmt::format("'{}' names no motor of this vehicle: {}", word, choice->how_to_name));
    }
    selected.push_back(*found);
  }
  return selected;
}

Command motor_test_command(Firmware firmware, const Motor& motor, int throttle_percent,
                           double seconds) {
  const double throttle = throttle_percent;
  const double selector = motor.test_order != 0 ? motor.test_order : motor.number;
  if (firmware == Firmware::px4)
    return {msg::MavCmd::actuator_test, {throttle / 100, seconds, 0, 0, selector}};
  constexpr double in_percent = 0;
  constexpr double motor_count = 1;
  return {msg::MavCmd::do_motor_test, {selector, in_percent, throttle, seconds, motor_count}};
}

std::optional<int> motor_of_function(Firmware firmware, int function) {
  // Motor1 to Motor8, Motor9 to Motor12 and Motor13 to Motor32 are three runs of functions.
  if (function >= 33 && function <= 40) return function - 33 + 1;
  if (function >= 82 && function <= 85) return function - 82 + 9;
  if (function >= 160 && function <= 179) return function - 160 + 13;
  const auto* output = std::ranges::find(rover_outputs, function, &RoverOutput::function);
  if (output == rover_outputs.end()) return std::nullopt;
  if (firmware == Firmware::rover) return static_cast<int>(output - rover_outputs.begin()) + 1;
  // A bicopter and a tailsitter have a left and a right throttle.
  return output->name.ends_with(" throttle") ? std::optional(0) : std::nullopt;
}

std::vector<std::string> px4_function_parameters(int output) {
  return {fmt::format("PWM_MAIN_FUNC{}", output), fmt::format("PWM_AUX_FUNC{}", output)};
}

bool may_be_px4_motor(const Motor& motor, const std::vector<int>& functions, int at_rest) {
  constexpr int first_motor_function = 101;
  // A motor that turns one way rests at 1000 us or less, and a control surface near 1500.
  constexpr int highest_motor_rest_us = 1100;
  const int own = first_motor_function + motor.number - 1;
  if (std::ranges::all_of(functions, [&](int each) { return each == 0 || each == own; }))
    return true;
  return std::ranges::count(functions, own) > 0 && at_rest <= highest_motor_rest_us;
}

}  // namespace mavloom::autopilot
