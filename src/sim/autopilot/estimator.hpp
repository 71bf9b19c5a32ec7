#pragma once

#include "sim/world/readings.hpp"

namespace mavloom::sim {

struct Estimate {
  /// How far each sensor disagrees with the estimate. At 1 it is hard to believe.
  struct Ratios {
    double velocity = 0;
    double position = 0;
    double height = 0;
    double compass = 0;
  };

  Rotation attitude;
  Vec3 position;
  Vec3 velocity;
  Ratios ratios;
  /// False once it has gone too long without GPS.
  bool has_position = true;
};

/// Integrates gyros and accelerometers, and corrects by GPS, barometer and compass at fixed gains.
class Estimator {
 public:
  void update(const Readings& readings, double dt);
  const Estimate& estimate() const { return estimate_; }

 private:
  void use_gps(const GpsReading& gps, double dt);

  Estimate estimate_;
  double vertical_bias_ = 0;
  double since_fix_ = 0;
};

}  // namespace mavloom::sim
