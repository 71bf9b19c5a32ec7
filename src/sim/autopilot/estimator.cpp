#include "sim/autopilot/estimator.hpp"

namespace mavloom::sim {
namespace {

constexpr double dead_reckoning_limit = 5;
constexpr double velocity_gate = 1.5;
constexpr double position_gate = 4;
constexpr double height_gate = 3;
constexpr double field_gate = 150;

void follow_ratio(double& ratio, double value, double dt) {
  ratio += (value - ratio) * std::min(1.0, dt / 0.3);
}

}  // namespace

void Estimator::update(const Readings& readings, double dt) {
  Estimate& e = estimate_;
  e.attitude = e.attitude * Rotation::about(readings.rates * dt);
  e.velocity += (e.attitude(readings.specific_force) + down * (gravity + vertical_bias_)) * dt;
  e.position += e.velocity * dt;

  const double height_error = -readings.height - e.position.z;
  e.position.z += 1.5 * height_error * dt;
  e.velocity.z += 0.75 * height_error * dt;
  vertical_bias_ += 0.12 * clamp_size(height_error, height_gate) * dt;
  follow_ratio(e.ratios.height, std::abs(height_error) / height_gate, dt);

  const Vec3 field = e.attitude(readings.field);
  const double heading_error = wrap_angle(earth_field.bearing() - field.bearing());
  e.attitude = Rotation::about(down * (0.1 * heading_error * dt)) * e.attitude;
  follow_ratio(e.ratios.compass, (field - earth_field).length() / field_gate, dt);

  since_fix_ += dt;
  if (readings.gps.is_new && readings.gps.has_fix) {
    use_gps(readings.gps, std::min(since_fix_, 0.25));
    since_fix_ = 0;
  }
  e.has_position = since_fix_ < dead_reckoning_limit;
}

void Estimator::use_gps(const GpsReading& gps, double dt) {
  Estimate& e = estimate_;
  const Vec3 velocity_error = gps.velocity - e.velocity;
  const Vec3 position_error = (gps.position - e.position).flat();
  e.velocity += velocity_error * (1.2 * dt);
  e.position += position_error * (0.5 * dt);
  // A wrong tilt turns gravity into a sideways acceleration, which shows as a wrong velocity.
  e.attitude = Rotation::about(velocity_error.limited(1).cross(down) * (0.03 * dt)) * e.attitude;
  follow_ratio(e.ratios.velocity, velocity_error.length() / velocity_gate, dt);
  follow_ratio(e.ratios.position, position_error.length() / position_gate, dt);
}

}  // namespace mavloom::sim
