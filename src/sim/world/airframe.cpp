#include "sim/world/airframe.hpp"

namespace mavloom::sim {
namespace {

// All of these are in SI units.
constexpr Vec3 inertia{0.022, 0.022, 0.04};
constexpr double motor_offset = 0.163;
constexpr double torque_per_thrust = 0.02;
constexpr double motor_lag = 0.04;
constexpr double nominal_voltage = 11.8;
constexpr double linear_drag = 0.12;
constexpr double square_drag = 0.025;
constexpr double turning_drag = 0.01;
// A rotor's power is this times its thrust to the power of 1.5.
constexpr double watts_per_thrust = 6.2;
constexpr double idle_watts = 5;
constexpr double wrecking_speed = 4;

// These are the volts of three lithium polymer cells, from empty to full in even steps.
constexpr std::array resting_voltages = {9.6,   10.8,  11.1,  11.25, 11.4, 11.5,
                                         11.65, 11.85, 12.05, 12.3,  12.6};
constexpr double voltage_steps = resting_voltages.size() - 1;

double resting_voltage_at(double charge) {
  if (charge < 0) return std::max(0.0, resting_voltages[0] + 100 * charge);
  const auto step = static_cast<std::size_t>(std::min(charge * voltage_steps, voltage_steps - 1));
  return std::lerp(resting_voltages[step], resting_voltages[step + 1],
                   charge * voltage_steps - static_cast<double>(step));
}

}  // namespace

double charge_at(double resting_voltage) {
  const auto* above =
      std::upper_bound(resting_voltages.begin() + 1, resting_voltages.end() - 1, resting_voltage);
  const double steps = static_cast<double>(above - resting_voltages.begin()) -
                       (*above - resting_voltage) / (*above - above[-1]);
  return std::clamp(steps / voltage_steps, 0.0, 1.0);
}

// Each rotor follows its command with a lag. Their thrusts, drag and gravity then move a rigid body
// by one Euler step.
void Airframe::step(const MotorValues& commands, const Vec3& wind, double dt) {
  const double laden_mass = mass + condition.payload_kg;
  const Vec3 centre_of_mass = Vec3{condition.payload_forward_m, condition.payload_right_m, 0} *
                              (condition.payload_kg / laden_mass);
  double lift = 0;
  double watts = idle_watts;
  Vec3 torque = rates * -turning_drag;
  for (std::size_t i = 0; i < quad_x.size(); ++i) {
    const double health = is_wrecked ? 0 : motor_health[i] * condition.motor_strength[i];
    const double wanted = std::sqrt(commands[i] * health) * voltage / nominal_voltage;
    rotor_speeds[i] += (wanted - rotor_speeds[i]) * dt / motor_lag;
    const double thrust = motor_thrust * rotor_speeds[i] * rotor_speeds[i];
    lift += thrust;
    watts += watts_per_thrust * thrust * std::sqrt(thrust);
    torque += Vec3{centre_of_mass.y - quad_x[i].right * motor_offset,
                   quad_x[i].forward * motor_offset - centre_of_mass.x,
                   quad_x[i].yaw * torque_per_thrust} *
              thrust;
  }
  draw_power(watts, dt);

  const Vec3 air = wind - velocity;
  const Vec3 force = attitude(down) * -lift + air * (linear_drag + square_drag * air.length());
  const Vec3 before = velocity;
  velocity += (force * (1 / laden_mass) + down * gravity) * dt;
  position += velocity * dt;

  torque = torque - rates.cross({rates.x * inertia.x, rates.y * inertia.y, rates.z * inertia.z});
  if (position.z >= 0) {
    touch_ground(torque, dt);
  } else {
    rates += Vec3{torque.x / inertia.x, torque.y / inertia.y, torque.z / inertia.z} * dt;
  }
  attitude = attitude * Rotation::about(rates * dt);
  specific_force = attitude.inverse()((velocity - before) * (1 / dt) - down * gravity);
}

// On contact the legs slow the aircraft over a few steps. It then settles on them or, after a hard
// impact, on its back.
void Airframe::touch_ground(const Vec3& torque, double dt) {
  is_wrecked |= velocity.z > wrecking_speed || attitude.tilt_from({}) > radians(60);
  const double kept = std::max(0.0, 1 - dt / 0.02);
  position = (position - velocity * dt * (1 - kept)).flat();
  velocity = velocity.length() > 0.2 ? velocity * kept : Vec3{};
  rates = attitude.turn_to(Rotation::from_euler(is_wrecked ? pi : 0, 0, attitude.yaw())) * 4 +
          torque.flat() * dt;
}

void Airframe::draw_power(double watts, double dt) {
  const double resting = resting_voltage_at(1 - used_mah / capacity_mah) - 1.5 * cell_damage;
  current = watts / std::max(voltage, 6.0);
  voltage =
      std::max(0.0, resting - current * condition.battery_resistance_ohm * (1 + cell_damage / 2));
  used_mah += current * dt / 3.6;
}

}  // namespace mavloom::sim
