#include "sim/world/world.hpp"

#include <numeric>

namespace mavloom::sim {
namespace {

constexpr double accelerometer_range = 8 * gravity;
constexpr double gps_period_s = 0.2;
constexpr double satellites_in_view = 14;
constexpr double satellites_when_inverted = 4;
constexpr int satellites_for_a_fix = 4;
constexpr double rc_frames_per_s = 50;

// These are the standard deviations of the sensors' noise.
constexpr double compass_noise_mgauss = 3;
constexpr double barometer_noise_m = 0.15;
constexpr double voltage_noise_v = 0.01;
constexpr double current_noise_a = 0.1;

constexpr double hover_speed_squared = Airframe::mass * gravity / 4 / Airframe::motor_thrust;
// These are amplitudes in m/s² in a hover, with sound propellers and with a broken one.
constexpr Vec3 usual_shake{6, 6, 10};
constexpr Vec3 unbalanced_shake{50, 50, 70};
// Milligauss for each ampere, from a power lead that has come to lie on the compass.
constexpr Vec3 stray_field{6, 17, 14};

Vec3 squares(const Vec3& v) { return {v.x * v.x, v.y * v.y, v.z * v.z}; }

}  // namespace

World::World(const Scenario& scenario, const Condition& condition)
    : scenario_(scenario),
      noise_(scenario.seed),
      failing_motor_(scenario.motor.value_or(1 + static_cast<int>(noise_.uniform() * 4))),
      gyro_bias_(noise_.vector(0.0003)) {
  airframe_.condition = condition;
  const double speed = 1 + 3 * noise_.uniform();
  mean_wind = Rotation::about(down * (2 * pi * noise_.uniform()))({speed, 0, 0});
  readings_.voltage = airframe_.voltage;
  if (!scenario.has_rc) readings_.seconds_without_rc = INFINITY;
}

void World::step(const MotorValues& commands, bool is_armed, double dt) {
  time_ += dt;
  if (is_armed && !armed_at_) armed_at_ = time_;
  if (!onset_ && armed_at_ && scenario_.fault != Fault::none &&
      time_ >= *armed_at_ + scenario_.seconds_after_arming) {
    onset_ = time_;
  }
  airframe_.motor_health[failing_motor_ - 1] = 1 - level(Fault::motor);
  airframe_.cell_damage += (level(Fault::battery) - airframe_.cell_damage) * dt / 2;

  gust_ = noise_.drift(gust_, 0.25 * mean_wind.length(), 3, dt);
  airframe_.step(commands, mean_wind + gust_.flat() + down * (0.3 * gust_.z), dt);

  sense_motion(dt);
  readings_.gps.is_new = time_ >= next_fix_;
  if (readings_.gps.is_new) sense_gps();
  readings_.field = airframe_.attitude.inverse()(earth_field) +
                    noise_.vector(compass_noise_mgauss) +
                    stray_field * (airframe_.current * (0.02 + level(Fault::compass)));
  readings_.height = -airframe_.position.z + noise_.normal(barometer_noise_m);
  readings_.voltage = std::max(0.0, airframe_.voltage + noise_.normal(voltage_noise_v));
  readings_.current = std::max(0.0, airframe_.current + noise_.normal(current_noise_a));
  readings_.board_voltage = std::min(5.05, 0.8 * airframe_.voltage) + noise_.normal(0.005);
  const bool has_rc_frame =
      noise_.uniform() < rc_frames_per_s * dt * std::pow(1 - level(Fault::rc), 4);
  readings_.seconds_without_rc =
      has_rc_frame && scenario_.has_rc ? 0 : readings_.seconds_without_rc + dt;
}

// The accelerometer samples a rotor's turn several times a step. The shaking cancels in the mean,
// unless it passes the sensor's range: that is how vibration misleads an estimator.
void World::sense_motion(double dt) {
  const MotorValues& speeds = airframe_.rotor_speeds;
  const double effort = std::inner_product(speeds.begin(), speeds.end(), speeds.begin(), 0.0) / 4 /
                        hover_speed_squared;
  const Vec3 shake =
      (usual_shake * airframe_.condition.vibration + unbalanced_shake * level(Fault::vibration)) *
      effort;
  constexpr int samples = 4;
  const double phase = 2 * pi * noise_.uniform();
  Vec3 mean;
  Vec3 mean_square;
  for (int i = 0; i < samples; ++i) {
    const Vec3 real = airframe_.specific_force + shake * std::sin(phase + 2 * pi * i / samples);
    const Vec3 read{clamp_size(real.x, accelerometer_range),
                    clamp_size(real.y, accelerometer_range),
                    clamp_size(real.z, accelerometer_range)};
    readings_.clipped_samples += (real - read).length() > 0 ? 1 : 0;
    mean += read * (1.0 / samples);
    mean_square += squares(read - steady_force_) * (1.0 / samples);
  }
  steady_force_ += (mean - steady_force_) * (dt / 0.03);
  mean_square_shake_ += (mean_square - mean_square_shake_) * (dt / 0.1);
  readings_.vibration = {std::sqrt(mean_square_shake_.x), std::sqrt(mean_square_shake_.y),
                         std::sqrt(mean_square_shake_.z)};
  readings_.specific_force = mean + noise_.vector(0.05 + 0.004 * shake.length());
  readings_.rates = airframe_.rates + gyro_bias_ + noise_.vector(0.002 + 0.0002 * shake.length());
}

void World::sense_gps() {
  next_fix_ += gps_period_s;
  // The antenna sees no sky when it points down.
  const double in_view =
      airframe_.attitude(down).z < 0 ? satellites_when_inverted : satellites_in_view;
  tracked_satellites_ +=
      (in_view * (1 - level(Fault::gps)) - tracked_satellites_) * gps_period_s / 0.8;
  GpsReading& gps = readings_.gps;
  gps.satellites = static_cast<int>(std::lround(tracked_satellites_));
  gps.has_fix = gps.satellites >= satellites_for_a_fix;
  gps.hdop = gps.has_fix ? 0.8 * std::pow(satellites_in_view / gps.satellites, 1.5) : 99.99;
  if (!gps.has_fix) return;
  gps_drift_ = noise_.drift(gps_drift_, 0.4 * gps.hdop, 20, gps_period_s);
  gps.position = airframe_.position + gps_drift_;
  gps.velocity = airframe_.velocity + noise_.vector(0.06 * gps.hdop);
}

}  // namespace mavloom::sim
