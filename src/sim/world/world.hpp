#pragma once

#include "mavloom/sim/scenario.hpp"
#include "sim/world/airframe.hpp"
#include "sim/world/noise.hpp"
#include "sim/world/readings.hpp"

namespace mavloom::sim {

/// The airframe, the air, the sensors and the fault. A fault changes only what is in here.
class World {
 public:
  explicit World(const Scenario& scenario, const Condition& condition = {});

  void step(const MotorValues& commands, bool is_armed, double dt);

  const Readings& readings() const { return readings_; }
  const Airframe& airframe() const { return airframe_; }

  /// When the fault began, in seconds since boot.
  std::optional<double> onset() const { return onset_; }
  int failing_motor() const { return failing_motor_; }
  /// The severity of `fault` now.
  double level(Fault fault) const {
    return onset_ && scenario_.fault == fault ? scenario_.severity : 0;
  }

  Vec3 mean_wind;

 private:
  void sense_motion(double dt);
  void sense_gps();

  Scenario scenario_;
  Noise noise_;
  int failing_motor_;
  Airframe airframe_;
  Readings readings_;
  double time_ = 0;
  std::optional<double> armed_at_;
  std::optional<double> onset_;
  Vec3 gust_;
  Vec3 gyro_bias_;
  Vec3 gps_drift_;
  double next_fix_ = 0;
  double tracked_satellites_ = 14;
  Vec3 steady_force_{0, 0, -gravity};
  Vec3 mean_square_shake_;
};

}  // namespace mavloom::sim
