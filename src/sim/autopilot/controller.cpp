#include "sim/autopilot/controller.hpp"

namespace mavloom::sim {
namespace {

constexpr double max_acceleration = 2.5;
constexpr double max_yaw_rate = radians(60);
constexpr double max_body_rate = radians(220);
constexpr double target_lag = 0.15;

}  // namespace

void Controller::rest(const Estimate& estimate) {
  *this = {};
  control_.attitude = estimate.attitude;
  smooth_yaw_ = estimate.attitude.yaw();
}

Vec3 Controller::acceleration_for(const Demand& demand, const Estimate& estimate, double max_lean,
                                  double dt) {
  const Vec3 change = (demand.velocity - smooth_velocity_).limited(max_acceleration * dt);
  smooth_velocity_ += change;
  const Vec3 error = smooth_velocity_ - estimate.velocity;
  const double most = gravity * std::tan(max_lean);
  velocity_sum_ += (error.flat() * 0.8 + down * (3 * error.z)) * dt;
  velocity_sum_ =
      velocity_sum_.flat().limited(most / 2) + down * clamp_size(velocity_sum_.z, 0.7 * gravity);

  const Vec3 wanted = change * (1 / dt) + error.flat() * 1.6 + down * (4 * error.z) + velocity_sum_;
  return wanted.flat().limited(demand.holds_ground_track ? most : 0) +
         down * std::min(wanted.z, 0.8 * gravity);
}

void Controller::fly(const Demand& demand, const Estimate& estimate, const Vec3& rates,
                     const Settings& settings, double dt) {
  const Vec3 acceleration =
      acceleration_for(demand, estimate, radians(settings.max_lean_cdeg / 100), dt);
  smooth_yaw_ += clamp_size(wrap_angle(demand.yaw - smooth_yaw_), max_yaw_rate * dt);
  const Vec3 ahead = Rotation::about(down * -smooth_yaw_)(acceleration);
  const double pitch = -std::atan(ahead.x / gravity);
  const Rotation wanted =
      Rotation::from_euler(std::atan(ahead.y * std::cos(pitch) / gravity), pitch, smooth_yaw_);
  const Vec3 target_rates = control_.attitude.turn_to(wanted) * (1 / target_lag);
  control_.attitude = control_.attitude * Rotation::about(target_rates * dt);

  const double uprightness = std::max(0.5, estimate.attitude(down).z);
  control_.throttle = std::min(1.0, hover_throttle * (1 - acceleration.z / gravity) / uprightness);

  const Vec3 turn = estimate.attitude.turn_to(control_.attitude);
  control_.rates = (turn.flat() * settings.angle_gain + down * (3 * turn.z) + target_rates)
                       .limited(max_body_rate);
  const Vec3 error = control_.rates - rates;
  rate_sum_ = (rate_sum_ + error * (0.15 * dt)).limited(0.4);
  mix(error.flat() * settings.rate_gain + rate_sum_.flat() +
      down * clamp_size(0.3 * error.z + rate_sum_.z, 0.15));
}

// Attitude comes before height: the throttle gives way so that the differences fit.
void Controller::mix(const Vec3& torque) {
  MotorValues& motors = control_.motors;
  for (std::size_t i = 0; i < motors.size(); ++i) {
    motors[i] =
        -quad_x[i].right * torque.x + quad_x[i].forward * torque.y + quad_x[i].yaw * torque.z;
  }
  const auto [lowest, highest] = std::ranges::minmax(motors);
  const double base = highest - lowest >= 1 ? 0.5 - (highest + lowest) / 2
                                            : std::clamp(control_.throttle, -lowest, 1 - highest);
  for (double& motor : motors) motor = std::clamp(base + motor, 0.0, 1.0);
}

}  // namespace mavloom::sim
