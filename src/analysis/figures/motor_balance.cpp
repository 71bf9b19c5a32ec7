#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "analysis/figures/basis.hpp"

// A mixer makes each motor's command of a part that is the same for all, one that tilts the
// aircraft and one that turns it. Wind and a shifted load need only tilt, and twisted arms only
// yaw. A weak motor needs both, in its own direction.

namespace mavloom::analysis::figures {
namespace {

using MotorValues = std::vector<double>;

double dot(const MotorValues& a, const MotorValues& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

MotorValues plus(MotorValues values, double factor, const MotorValues& more) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += factor * more[i];
  return values;
}

// What is left of `values` without their parts along directions that are at right angles.
MotorValues without_parts(MotorValues values, std::span<const MotorValues> directions) {
  for (const MotorValues& direction : directions)
    values = plus(values, -dot(values, direction) / dot(direction, direction), direction);
  return values;
}

struct BalanceParts {
  MotorValues tilt;
  MotorValues yaw;
};

// This is a fit by least squares. It is empty if the layout cannot both tilt and turn an aircraft.
std::optional<BalanceParts> split_balance(const MotorValues& balance,
                                          std::span<const MotorPlace> places) {
  constexpr double min_squared_length = 0.1;
  MotorValues forward;
  MotorValues right;
  MotorValues spin;
  for (const MotorPlace& place : places) {
    forward.push_back(std::cos(place.bearing_deg / degrees_per_radian));
    right.push_back(std::sin(place.bearing_deg / degrees_per_radian));
    spin.push_back(place.turns_clockwise ? 1 : -1);
  }
  std::vector<MotorValues> level_and_tilt = {MotorValues(places.size(), 1)};
  spin = without_parts(spin, level_and_tilt);
  for (const MotorValues& arm : {forward, right}) {
    MotorValues direction = without_parts(arm, level_and_tilt);
    if (!(dot(direction, direction) > min_squared_length)) return std::nullopt;
    level_and_tilt.push_back(std::move(direction));
  }
  const MotorValues only_spin = without_parts(spin, level_and_tilt);
  if (dot(only_spin, only_spin) < min_squared_length) return std::nullopt;

  const MotorValues none(places.size());
  const MotorValues yaw = plus(none, dot(balance, only_spin) / dot(only_spin, only_spin), spin);
  const MotorValues rest = plus(balance, -1, yaw);
  return BalanceParts{plus(rest, -1, without_parts(rest, level_and_tilt)), yaw};
}

// PX4 has a curve of its own if THR_MDL_FAC is set, and `actuator_motors` comes before that curve.
MotorOutputs thrust_curve_of(const SessionData& session) {
  const MotorOutputs& motors = session.motors;
  MotorOutputs curve{
      .floor_us = motors.floor_us, .ceiling_us = motors.ceiling_us, .expo = motors.expo};
  const double factor = session.parameter({"THR_MDL_FAC"});
  if (factor > 0 && factor <= 1)
    curve.expo = motors.commands.front().source->origin.message == "actuator_motors" ? 0 : factor;
  return curve;
}

// How far the mean of one motor's lead over the others may be wrong by chance, in microseconds.
// Sparse samples of commands that swing would otherwise pass for an imbalance.
double standard_error_us(const MotorOutputs& motors, const Points& own,
                         std::span<const std::size_t> readings) {
  double sum = 0;
  double squares = 0;
  double count = 0;
  for (const std::size_t i : readings) {
    double lead = own.value(i);
    for (const TimeSeries& other : motors.commands)
      lead -= other.points.value(i) / static_cast<double>(motors.commands.size());
    if (!is_known(lead)) continue;
    sum += lead;
    squares += lead * lead;
    ++count;
  }
  return std::sqrt(std::max(squares - sum * sum / count, 0.0) / (count - 1) / count);
}

}  // namespace

void add_motor_balance(const FlightSignals& flight, const FlightParts& parts,
                       std::vector<Figure>& all) {
  constexpr double min_mean_thrust = 0.02;  // No aircraft hovers on less, so the limits are wrong.
  constexpr double max_error_percent = 2;
  constexpr double steps_per_percent = 1000;
  const MotorOutputs& motors = flight.session.motors;
  if (motors.commands.empty()) return;
  const double covered_s = time_covered(motors.commands.front().points, parts.steady);
  if (covered_s < min_basis_s) return;

  const MotorOutputs curve = thrust_curve_of(flight.session);
  MotorValues balance;
  MotorValues errors;
  std::vector<std::size_t> typical;
  for (const TimeSeries& command : motors.commands) {
    const std::vector<std::size_t> readings = readings_in(command.points, parts.steady);
    if (readings.size() < min_readings) return;
    const double mean_us = mean_of(command.points, readings);
    balance.push_back(curve.thrust(mean_us));
    const double error_us = standard_error_us(motors, command.points, readings);
    errors.push_back(curve.thrust(mean_us + error_us) - balance.back());
    typical.push_back(nearest_to(mean_us, command.points, readings));
  }
  const double mean =
      std::accumulate(balance.begin(), balance.end(), 0.0) / static_cast<double>(balance.size());
  const auto is_small = [&](double error) { return percent * error / mean <= max_error_percent; };
  if (!(mean >= min_mean_thrust) || !std::ranges::all_of(errors, is_small)) return;
  for (double& thrust : balance) thrust = percent * (thrust / mean - 1);

  const auto add_each = [&](const char* name, const MotorValues& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      add({.name = name,
           .instance = static_cast<int>(i) + 1,
           .value = std::round(values[i] * steps_per_percent) / steps_per_percent,
           .unit = "%",
           .scale = motors.has_known_limits ? "" : "assumed_limits",
           .basis_s = covered_s},
          motors.commands[i], {typical[i]}, all);
    }
  };
  add_each("motor_balance", balance);
  if (motors.places.size() != balance.size()) return;
  if (const std::optional<BalanceParts> split = split_balance(balance, motors.places)) {
    add_each("motor_balance_tilt", split->tilt);
    add_each("motor_balance_yaw", split->yaw);
  }
}

}  // namespace mavloom::analysis::figures
