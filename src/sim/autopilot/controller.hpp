#pragma once

#include <optional>

#include "sim/autopilot/estimator.hpp"
#include "sim/autopilot/settings.hpp"
#include "sim/world/airframe.hpp"

namespace mavloom::sim {

/// An attitude that a program asks for, in radians. Without a throttle, the climb is controlled.
struct Lean {
  double roll = 0;
  double pitch = 0;
  std::optional<double> throttle;
};

/// What the flight mode wants.
struct Demand {
  Vec3 velocity;
  double yaw = 0;
  /// If false, it flies level and drifts.
  bool holds_ground_track = true;
  std::optional<Lean> lean;
};

struct Control {
  Rotation attitude;
  Vec3 rates;
  double throttle = 0;
  MotorValues motors{};
};

/// The cascade from velocity through attitude and body rates to the motors.
class Controller {
 public:
  static constexpr double hover_throttle = Airframe::mass * gravity / 4 / Airframe::motor_thrust;

  /// Resets the controller for the ground: no thrust, and empty integrators.
  void rest(const Estimate& estimate);
  void fly(const Demand& demand, const Estimate& estimate, const Vec3& rates,
           const Settings& settings, double dt);

  const Control& control() const { return control_; }

 private:
  Vec3 acceleration_for(const Demand& demand, const Estimate& estimate, double max_lean, double dt);
  void mix(const Vec3& torque);

  Control control_;
  Vec3 smooth_velocity_;
  double smooth_yaw_ = 0;
  Vec3 velocity_sum_;
  Vec3 rate_sum_;
};

}  // namespace mavloom::sim
