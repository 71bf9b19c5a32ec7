#pragma once

#include <cstddef>
#include <optional>

#include "sim/setup/context.hpp"

namespace mavloom::sim {

/// Answers ArduCopter's MAV_CMD_DO_MOTOR_TEST or PX4's MAV_CMD_ACTUATOR_TEST. The propellers are
/// off, so only the reported outputs change.
class MotorTester {
 public:
  explicit MotorTester(SetupContext& context);

  /// Replaces the provider of SERVO_OUTPUT_RAW with one that shows the test.
  void provide_outputs();
  void update();
  void stop() { end_s_.reset(); }
  bool is_running() const { return end_s_.has_value(); }

 private:
  msg::MavResult obey_as_ardupilot(const service::Command& command);
  msg::MavResult obey_as_px4(const service::Command& command);
  void run(std::optional<std::size_t> motor, double pulse_us, double seconds);
  std::uint16_t pulse_us(std::size_t motor) const;

  SetupContext& context_;
  /// It counts from 0, and is empty if the command named a motor that the aircraft lacks.
  std::optional<std::size_t> motor_;
  std::uint16_t pulse_us_ = 0;
  std::optional<double> end_s_;
};

}  // namespace mavloom::sim
