// The estimator is a complementary filter. Each step integrates the gyros and accelerometers, and
// then moves the estimate towards the barometer, the compass and the GPS by fixed gains. Each
// sensor's error, divided by its gate, is the ratio that is reported in place of an EKF's.

#include "sim/autopilot/estimator.hpp"

namespace mavloom::sim {
namespace {

constexpr double dead_reckoning_limit_s = 5;
constexpr double velocity_gate = 1.5;  // m/s
constexpr double position_gate = 4;    // m
constexpr double height_gate = 3;      // m
constexpr double field_gate = 150;     // milligauss
constexpr double ratio_lag_s = 0.3;

// Each gain is the correction per second for one unit of a sensor's error.
constexpr double baro_height_gain = 1.5;
constexpr double baro_climb_gain = 0.75;
constexpr double baro_bias_gain = 0.12;
constexpr double compass_gain = 0.1;
constexpr double gps_velocity_gain = 1.2;
constexpr double gps_position_gain = 0.5;
constexpr double gps_tilt_gain = 0.03;

void follow_ratio(double& ratio, double value, double dt) {
  ratio += (value - ratio) * std::min(1.0, dt / ratio_lag_s);
}

}  // namespace

void Estimator::update(const Readings& readings, double dt) {
  Estimate& e = estimate_;
  e.attitude = e.attitude * Rotation::about(readings.rates * dt);
  e.velocity += (e.attitude(readings.specific_force) + down * (gravity + vertical_bias_)) * dt;
  e.position += e.velocity * dt;

  const double height_error = -readings.height - e.position.z;
  e.position.z += baro_height_gain * height_error * dt;
  e.velocity.z += baro_climb_gain * height_error * dt;
  vertical_bias_ += baro_bias_gain * clamp_size(height_error, height_gate) * dt;
  follow_ratio(e.ratios.height, std::abs(height_error) / height_gate, dt);

  const Vec3 field = e.attitude(readings.field);
  const double heading_error = wrap_angle(earth_field.bearing() - field.bearing());
  e.attitude = Rotation::about(down * (compass_gain * heading_error * dt)) * e.attitude;
  follow_ratio(e.ratios.compass, (field - earth_field).length() / field_gate, dt);

  since_fix_ += dt;
  if (readings.gps.is_new && readings.gps.has_fix) {
    use_gps(readings.gps, std::min(since_fix_, 0.25));
    since_fix_ = 0;
  }
  e.has_position = since_fix_ < dead_reckoning_limit_s;
}

void Estimator::use_gps(const GpsReading& gps, double dt) {
  Estimate& e = estimate_;
  const Vec3 velocity_error = gps.velocity - e.velocity;
  const Vec3 position_error = (gps.position - e.position).flat();
  e.velocity += velocity_error * (gps_velocity_gain * dt);
  e.position += position_error * (gps_position_gain * dt);
  // A wrong tilt turns gravity into a sideways acceleration, which shows as a wrong velocity.
  e.attitude =
      Rotation::about(velocity_error.limited(1).cross(down) * (gps_tilt_gain * dt)) * e.attitude;
  follow_ratio(e.ratios.velocity, velocity_error.length() / velocity_gate, dt);
  follow_ratio(e.ratios.position, position_error.length() / position_gate, dt);
}

}  // namespace mavloom::sim
