#include "analysis/subjects/crash/response.hpp"

#include <algorithm>

#include "analysis/subjects/attitude/attitude.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// The sum of the motors' thrusts, each times its `weight`. It is unknown while a motor is switched
// off, which no controller commands.
template <class Weight>
Points weighted_thrust(const MotorOutputs& motors, Span span, Weight weight) {
  constexpr double switched_off_us = 950;
  const Points& first = motors.commands.front().points;
  const std::size_t skipped = count_before(first, span.begin);
  return transformed(within(first, span), [&](const Reading& each) {
    double sum = 0;
    for (std::size_t motor = 0; motor < motors.commands.size(); ++motor) {
      const double command = motors.commands[motor].points.value(skipped + each.index);
      sum += command > switched_off_us ? weight(motor) * motors.thrust(command) : unknown_value;
    }
    return sum;
  });
}

// Fits a line through the changes of the rate against the torque, by least squares. Commands at
// 10 Hz miss most of what a rate controller does, so the fit is often weak.
double fit_gain(const Points& torque, const Points& rates, Span healthy) {
  constexpr double step_s = 0.15;
  constexpr double min_correlation = 0.5;
  constexpr double min_count = 30;
  MovingMean before(within(rates, healthy));
  MovingMean after(before);
  double count = 0;
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  double sum_yy = 0;
  for (const Point each : within(torque, healthy)) {
    const double x = each.value;
    const double y = (after.over({each.time + step_s / 2, each.time + 3 * step_s / 2}) -
                      before.over({each.time - step_s / 2, each.time + step_s / 2})) /
                     step_s;
    if (!is_known(x + y)) continue;
    count += 1;
    sum_x += x;
    sum_y += y;
    sum_xx += x * x;
    sum_xy += x * y;
    sum_yy += y * y;
  }
  const double covariance = count * sum_xy - sum_x * sum_y;
  const double variance = count * sum_xx - sum_x * sum_x;
  const double correlation = covariance / std::sqrt(variance * (count * sum_yy - sum_y * sum_y));
  return count >= min_count && correlation > min_correlation ? covariance / variance
                                                             : unknown_value;
}

}  // namespace

Response::Response(const FlightSignals& flight, double healthy_until)
    : lift_(flight.logged(signals::lift)), recent_{healthy_until - 1, healthy_until} {
  constexpr double healthy_s = 30;
  const MotorOutputs& motors = flight.session.motors;
  if (motors.commands.empty()) return;
  const Span healthy{std::max(healthy_until - healthy_s, flight.period.aloft().begin),
                     healthy_until};
  const Span needed{std::min(healthy.begin, recent_.begin), healthy_until + 1};
  thrust_ = weighted_thrust(motors, needed, [](std::size_t) { return 1.0; });
  if (motors.places.size() != motors.commands.size()) return;
  for (const bool is_pitch : {false, true}) {
    Axis& axis = axes_[is_pitch ? 1 : 0];
    axis.torque = weighted_thrust(motors, needed, [&](std::size_t motor) {
      const double bearing = motors.places[motor].bearing_deg / degrees_per_radian;
      return is_pitch ? std::cos(bearing) : -std::sin(bearing);
    });
    axis.trim = mean_in(axis.torque, recent_);
    axis.gain = fit_gain(
        axis.torque, flight.logged(is_pitch ? signals::pitch_rate : signals::roll_rate), healthy);
  }
}

double Response::share_explained(Span span, double roll_deg_s, double pitch_deg_s) const {
  // This is a small quadcopter's. Larger aircraft turn less, so it errs towards the commands.
  constexpr double usual_gain = 1500;
  const std::array<double, 2> changes = {roll_deg_s, pitch_deg_s};
  double along = 0;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Axis& axis = axes_[i];
    const double gain = is_known(axis.gain) ? axis.gain : usual_gain;
    along += gain * (mean_in(axis.torque, span) - axis.trim) * span.length() * changes[i];
  }
  return along / (roll_deg_s * roll_deg_s + pitch_deg_s * pitch_deg_s);
}

double Response::lost_lift(Span span) const {
  constexpr double least_asked = 0.3;
  const double asked = mean_in(thrust_, span) / mean_in(thrust_, recent_);
  const double expected =
      mean_in(lift_, recent_) * (asked < forever ? std::max(asked, least_asked) : 1);
  const double missing = expected - mean_in(lift_, span);
  const double from_vibration = 2 * scatter_of(within(lift_, recent_)) /
                                std::sqrt(static_cast<double>(within(lift_, span).size()));
  return std::abs(missing) < from_vibration ? 0 : missing / expected;
}

}  // namespace mavloom::analysis::subjects::crash
