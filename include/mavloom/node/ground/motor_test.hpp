#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mavloom/autopilot/motors.hpp"
#include "mavloom/node/ground.hpp"

namespace mavloom::node {

/// A motor whose output was seen to rise and to return.
struct TestedMotor {
  autopilot::Motor motor;
  /// The output that drove it, counted from 1.
  int output = 0;
  /// The output's values: microseconds for PWM, and else the driver's own unit.
  std::uint16_t at_rest = 0;
  std::uint16_t running = 0;
};

struct MotorTestOptions {
  /// A multicopter hovers at 35% to 50% of its throttle, so this stays below that.
  static constexpr int most_throttle_percent = 30;
  static constexpr Duration shortest_duration = std::chrono::milliseconds(500);
  static constexpr Duration longest_duration = std::chrono::seconds(10);
  static constexpr Duration longest_forced_duration = std::chrono::seconds(60);

  /// As for `autopilot::select_motors`. They run one after another.
  std::vector<std::string> motors;
  int throttle_percent = 10;
  /// How long each motor runs.
  Duration duration = std::chrono::seconds(2);
  /// Allows full throttle, and `longest_forced_duration`.
  bool force = false;

  /// Nothing spins unless this returns true. It may block, or run the loop.
  std::function<bool(const std::vector<autopilot::Motor>&)> confirm;
  /// May be empty. It is called just before a motor starts.
  std::function<void(const autopilot::Motor&)> on_start;
};

/// Checks the throttle and the duration, as `test_motors` does.
Result<> check_bounds(const MotorTestOptions& options);

/// Spins motors of a disarmed vehicle, and ends at the first that is not confirmed. A motor is
/// confirmed when the vehicle has reported that its output rose and came back. That does not show
/// whether it turned, or which way. The value holds the confirmed motors for any verdict.
///
/// It runs the loop, so it cannot be called from a callback. `Ground::cancel` stops the motor. If
/// the program dies or the link fails, the autopilot stops it within 1.5 s.
service::Outcome<std::vector<TestedMotor>> test_motors(Ground& ground,
                                                       const service::RemoteComponent& vehicle,
                                                       const MotorTestOptions& options);

}  // namespace mavloom::node
