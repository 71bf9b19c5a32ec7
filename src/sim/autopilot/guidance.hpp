#pragma once

#include <optional>

#include "sim/autopilot/controller.hpp"

namespace mavloom::sim {

/// Holds one target (a position, a velocity or a landing spot), and gives the velocity that flies
/// to it. Every mode is a sequence of such targets.
class Guidance {
 public:
  Guidance(const Estimate& estimate, const Settings& settings)
      : estimate_(estimate), settings_(settings) {}

  /// Brakes, and stays where it stops.
  void hold();
  void go_to(const Vec3& position);
  /// Comes down on a spot.
  void land_at(const Vec3& position);
  /// Flies at a velocity. If that is not renewed for three seconds, it holds.
  void move(const Vec3& velocity, double yaw_rate = 0);
  /// Holds an attitude and a rate of descent, for as long as `move` would.
  void lean(const Lean& lean, double descent);

  /// Stays where it is, and keeps its target. `hold` and a new target end the pause.
  void set_paused(bool is_paused);
  bool is_paused() const { return pause_.has_value(); }

  void face(double yaw) { yaw_ = yaw; }
  void set_speed(std::optional<double> speed) { speed_ = speed; }
  /// ArduCopter goes back to its usual speed with its first position after a takeoff.
  void forget_speed_at_next_target() { forgets_speed_ = true; }

  Demand demand(double dt);
  bool has_arrived() const;
  bool is_landing() const { return is_landing_; }
  const Vec3& target() const { return target_; }

  /// Set while the estimate of position cannot be trusted.
  bool is_blind = false;

 private:
  Vec3 stopping_point() const;

  const Estimate& estimate_;
  const Settings& settings_;
  Vec3 target_;
  std::optional<Vec3> pause_;
  std::optional<Vec3> velocity_;
  std::optional<Lean> lean_;
  double yaw_rate_ = 0;
  double velocity_age_ = 0;
  double yaw_ = 0;
  std::optional<double> speed_;
  bool forgets_speed_ = false;
  bool is_landing_ = false;
  bool is_descending_ = false;
};

}  // namespace mavloom::sim
