#pragma once

#include <array>

#include "mavloom/sim/scenario.hpp"
#include "sim/geometry.hpp"

namespace mavloom::sim {

/// From 0 to 1 for each motor, in ArduPilot's order for a quad X, which is also PX4's.
using MotorValues = std::array<double, 4>;

struct MotorPlace {
  double forward;
  double right;
  double yaw;  ///< 1 if the propeller turns anticlockwise, which turns the body clockwise.
};
inline constexpr std::array<MotorPlace, 4> quad_x = {
    {{1, 1, 1}, {-1, -1, 1}, {1, -1, -1}, {-1, 1, -1}}};

/// A 1.5 kg quadcopter on a three-cell pack, as it really is. The autopilot sees it only through
/// its sensors.
struct Airframe {
  static constexpr double mass = 1.5;          ///< Without a payload.
  static constexpr double motor_thrust = 8.5;  ///< Newtons at full command and nominal voltage.
  static constexpr double capacity_mah = 5200;

  void step(const MotorValues& commands, const Vec3& wind, double dt);

  Vec3 position;
  Vec3 velocity;
  Rotation attitude;
  Vec3 rates;
  Vec3 specific_force{0, 0, -gravity};  ///< What an ideal accelerometer reads.
  MotorValues rotor_speeds{};
  bool is_wrecked = false;

  double voltage = 12.6;
  double current = 0;
  double used_mah = 0;

  Condition condition;

  // Faults change these two.
  MotorValues motor_health{1, 1, 1, 1};
  double cell_damage = 0;

 private:
  void draw_power(double watts, double dt);
  void touch_ground(const Vec3& torque, double dt);
};

/// The share of a sound pack's charge that is left at this resting voltage.
double charge_at(double resting_voltage);

/// A new pack's resistance, which is what the autopilot assumes.
inline constexpr double pack_resistance = Condition{}.battery_resistance_ohm;

}  // namespace mavloom::sim
