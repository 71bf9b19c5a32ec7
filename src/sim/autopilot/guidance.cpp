#include "sim/autopilot/guidance.hpp"

#include <utility>

namespace mavloom::sim {
namespace {

constexpr double braking = 1.5;  // m/s²
constexpr double velocity_lifetime_s = 3;
constexpr double slow_landing_height_m = 8;
constexpr double turning_distance_m = 5;
constexpr double arrival_height_error_m = 0.5;

// The velocity towards a target is limited to that from which the aircraft can still stop there.
Vec3 approach(const Vec3& way, double gain, double top_speed) {
  return (way * gain).limited(std::min(top_speed, std::sqrt(2 * braking * way.length())));
}

}  // namespace

Vec3 Guidance::stopping_point() const {
  const Vec3& velocity = estimate_.velocity;
  return estimate_.position + velocity * (velocity.length() / (3 * braking));
}

void Guidance::set_paused(bool is_paused) {
  velocity_.reset();
  pause_ = is_paused ? std::optional(pause_.value_or(stopping_point())) : std::nullopt;
}

void Guidance::hold() {
  target_ = stopping_point();
  pause_.reset();
  velocity_.reset();
  is_landing_ = false;
}

void Guidance::go_to(const Vec3& position) {
  hold();
  if (std::exchange(forgets_speed_, false)) speed_.reset();
  target_ = position;
  const Vec3 way = (position - estimate_.position).flat();
  if (way.length() > turning_distance_m) yaw_ = way.bearing();
}

void Guidance::land_at(const Vec3& position) {
  velocity_.reset();
  target_ = position.flat() + down * estimate_.position.z;
  is_landing_ = true;
}

void Guidance::move(const Vec3& velocity, double yaw_rate) {
  hold();
  velocity_ = velocity;
  velocity_age_ = 0;
  yaw_rate_ = yaw_rate;
  lean_.reset();
}

void Guidance::lean(const Lean& lean, double descent) {
  move(down * descent);
  lean_ = lean;
}

bool Guidance::has_arrived() const {
  const Vec3 way = target_ - estimate_.position;
  return way.flat().length() < settings_.waypoint_radius_cm / 100 &&
         std::abs(way.z) < arrival_height_error_m;
}

Demand Guidance::demand(double dt) {
  velocity_age_ += dt;
  if (velocity_ && velocity_age_ > velocity_lifetime_s) hold();
  const double speed = speed_.value_or(settings_.speed_cm_s / 100);
  const Vec3 way = pause_.value_or(target_) - estimate_.position;
  Vec3 velocity = velocity_.value_or(approach(way.flat(), settings_.position_gain, speed) +
                                     approach(down * way.z, 1, 10));
  velocity =
      velocity.flat().limited(speed) +
      down * std::clamp(velocity.z, -settings_.climb_cm_s / 100, settings_.descent_cm_s / 100);

  is_descending_ = is_landing_ && !pause_ &&
                   (is_descending_ || is_blind || way.flat().length() < 2 * turning_distance_m);
  if (is_descending_) {
    velocity.z = (-estimate_.position.z > slow_landing_height_m ? settings_.descent_cm_s
                                                                : settings_.landing_cm_s) /
                 100;
  }
  if (velocity_) yaw_ = wrap_angle(yaw_ + yaw_rate_ * dt);
  return {velocity, yaw_, !is_blind, velocity_ ? lean_ : std::nullopt};
}

}  // namespace mavloom::sim
