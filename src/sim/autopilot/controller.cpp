// The controller is a cascade. A velocity error gives an acceleration, which gives an attitude and
// a throttle. The attitude error gives body rates, and the rate error gives torques, which are
// mixed into four motor commands. Gains that are not in `Settings` are fixed.

#include "sim/autopilot/controller.hpp"

namespace mavloom::sim {
namespace {

constexpr double max_acceleration = 2.5;  // m/s²
constexpr double max_yaw_rate = radians(60);
constexpr double max_body_rate = radians(220);
constexpr double target_lag = 0.15;  // s
constexpr double demand_lag = 0.1;   // s

// The velocity loop's gains are in 1/s, and those of its integrators in 1/s².
constexpr double horizontal_gain = 1.6;
constexpr double vertical_gain = 4;
constexpr double horizontal_integral_gain = 0.8;
constexpr double vertical_integral_gain = 3;

constexpr double yaw_angle_gain = 3;  // 1/s

// The rate loop's output is in fractions of a motor's range.
constexpr double yaw_rate_gain = 0.3;
constexpr double rate_integral_gain = 0.15;
constexpr double max_rate_integral = 0.4;
constexpr double max_yaw_output = 0.15;

}  // namespace

void Controller::rest(const Estimate& estimate) {
  *this = {};
  control_.attitude = estimate.attitude;
  smooth_yaw_ = estimate.attitude.yaw();
}

Vec3 Controller::acceleration_for(const Demand& demand, const Estimate& estimate, double max_lean,
                                  double dt) {
  // Each GPS fix moves the demand by a small jump, which must not reach the motors as a spike.
  const Vec3 change =
      ((demand.velocity - smooth_velocity_) * (1 / demand_lag)).limited(max_acceleration) * dt;
  smooth_velocity_ += change;
  const Vec3 error = smooth_velocity_ - estimate.velocity;
  const double most = gravity * std::tan(max_lean);
  velocity_sum_ +=
      (error.flat() * horizontal_integral_gain + down * (vertical_integral_gain * error.z)) * dt;
  velocity_sum_ =
      velocity_sum_.flat().limited(most / 2) + down * clamp_size(velocity_sum_.z, 0.7 * gravity);

  const Vec3 wanted = change * (1 / dt) + error.flat() * horizontal_gain +
                      down * (vertical_gain * error.z) + velocity_sum_;
  return wanted.flat().limited(demand.holds_ground_track ? most : 0) +
         down * std::min(wanted.z, 0.8 * gravity);
}

void Controller::fly(const Demand& demand, const Estimate& estimate, const Vec3& rates,
                     const Settings& settings, double dt) {
  if (demand.lean) smooth_velocity_ = estimate.velocity.flat() + down * smooth_velocity_.z;
  const Vec3 acceleration =
      acceleration_for(demand, estimate, radians(settings.max_lean_cdeg / 100), dt);
  smooth_yaw_ += clamp_size(wrap_angle(demand.yaw - smooth_yaw_), max_yaw_rate * dt);
  const Vec3 ahead = Rotation::about(down * -smooth_yaw_)(acceleration);
  const double pitch = -std::atan(ahead.x / gravity);
  const Lean lean =
      demand.lean.value_or(Lean{std::atan(ahead.y * std::cos(pitch) / gravity), pitch});
  const Rotation wanted = Rotation::from_euler(lean.roll, lean.pitch, smooth_yaw_);
  const Vec3 target_rates = control_.attitude.turn_to(wanted) * (1 / target_lag);
  control_.attitude = control_.attitude * Rotation::about(target_rates * dt);

  const double uprightness = std::max(0.5, estimate.attitude(down).z);
  control_.throttle = lean.throttle.value_or(
      std::min(1.0, hover_throttle * (1 - acceleration.z / gravity) / uprightness));

  const Vec3 turn = estimate.attitude.turn_to(control_.attitude);
  control_.rates =
      (turn.flat() * settings.angle_gain + down * (yaw_angle_gain * turn.z) + target_rates)
          .limited(max_body_rate);
  const Vec3 error = control_.rates - rates;
  rate_sum_ = (rate_sum_ + error * (rate_integral_gain * dt)).limited(max_rate_integral);
  mix(error.flat() * settings.rate_gain + rate_sum_.flat() +
      down * clamp_size(yaw_rate_gain * error.z + rate_sum_.z, max_yaw_output));
}

// Attitude has priority over height: the throttle is shifted so that the differences between the
// motors fit their range.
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
