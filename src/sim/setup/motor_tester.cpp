#include "sim/setup/motor_tester.hpp"

#include <algorithm>
#include <array>

#include "mavloom/messages/servo_output_raw.hpp"

namespace mavloom::sim {
namespace {

constexpr double least_test_pulse_us = 1000;
constexpr double test_pulse_range_us = 1000;
constexpr double longest_copter_test_s = 600;
constexpr double longest_px4_test_s = 3;

// These are the places of an X frame's motors in ArduPilot's test order, and PX4's numbers for
// them.
constexpr std::array<double, 4> x_frame_test_order = {1, 3, 4, 2};
constexpr std::array<double, 4> x_frame_functions = {1, 2, 3, 4};

std::optional<std::size_t> motor_called(const std::array<double, 4>& names, double name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  return index < names.size() ? std::optional(index) : std::nullopt;
}

}  // namespace

MotorTester::MotorTester(SetupContext& context) : context_(context) {
  const bool is_px4 = context.autopilot.is_px4();
  context.vehicle.commands().handle(
      is_px4 ? msg::MavCmd::actuator_test : msg::MavCmd::do_motor_test,
      [this, is_px4](const service::CommandRequest& asked) {
        asked.answer(is_px4 ? obey_as_px4(asked.command()) : obey_as_ardupilot(asked.command()));
      });
}

void MotorTester::provide_outputs() {
  context_.vehicle.provide<msg::ServoOutputRaw>([this] {
    return msg::ServoOutputRaw{static_cast<std::uint32_t>(std::llround(context_.now_s() * 1e6)),
                               0,
                               pulse_us(0),
                               pulse_us(1),
                               pulse_us(2),
                               pulse_us(3)};
  });
}

// ArduCopter asks only that it has landed. If it was armed, the test's end disarms it.
msg::MavResult MotorTester::obey_as_ardupilot(const service::Command& command) {
  const auto& p = command.params;
  if (!context_.autopilot.is_landed()) {
    context_.events.on_text(msg::MavSeverity::critical, "Motor Test: vehicle not landed");
    return msg::MavResult::failed;
  }
  context_.autopilot.disarm(std::nullopt);
  if (!is_running()) context_.events.on_text(msg::MavSeverity::info, "starting motor test");
  const bool is_pulse = p[1] == 1;
  run(motor_called(x_frame_test_order, p[0]),
      is_pulse ? p[2] : least_test_pulse_us + test_pulse_range_us * p[2] / 100,
      std::fmin(p[3], longest_copter_test_s));
  return msg::MavResult::accepted;
}

msg::MavResult MotorTester::obey_as_px4(const service::Command& command) {
  const auto& p = command.params;
  if (context_.autopilot.is_armed()) return msg::MavResult::denied;
  run(motor_called(x_frame_functions, p[4]), least_test_pulse_us + test_pulse_range_us * p[0],
      std::fmin(p[1], longest_px4_test_s));
  return msg::MavResult::accepted;
}

void MotorTester::run(std::optional<std::size_t> motor, double pulse_us, double seconds) {
  motor_ = motor;
  pulse_us_ = static_cast<std::uint16_t>(std::lround(std::fmin(
      std::fmax(pulse_us, least_test_pulse_us), least_test_pulse_us + test_pulse_range_us)));
  end_s_ = context_.now_s() + seconds;
}

void MotorTester::update() {
  if (!end_s_ || (context_.now_s() < *end_s_ && !context_.autopilot.is_armed())) return;
  stop();
  if (!context_.autopilot.is_px4())
    context_.events.on_text(msg::MavSeverity::info, "finished motor test");
}

std::uint16_t MotorTester::pulse_us(std::size_t motor) const {
  return is_running() && motor == motor_ ? pulse_us_ : context_.autopilot.motor_pulse_us(motor);
}

}  // namespace mavloom::sim
