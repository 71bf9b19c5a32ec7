#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/flight/flight_signals.hpp"

// Finds sudden and lasting changes in the motors' commands. The flight is cut into seconds of
// steady flight, and at each of them the seconds before are compared with those after. Wind and
// manoeuvres come and go, but damage comes at once and stays.

namespace mavloom::analysis::subjects::motors {

using PerMotor = std::vector<double>;

double mean_of(std::span<const double> values);
PerMotor thrusts_of(const MotorOutputs& outputs, PerMotor commands_us);

/// The mean command of each motor, in a window that only moves forward.
class MotorMeans {
 public:
  explicit MotorMeans(const FlightSignals& flight);

  /// Empty if a motor has no reading there. The next call overwrites it.
  const PerMotor& over(Span window);

 private:
  std::vector<MovingMean> means_;
  PerMotor values_;
};

struct SteadySecond {
  double time = 0;
  PerMotor thrusts;
  double lift = 0;  ///< The upward part of the mean thrust, corrected to a constant voltage.
  double climb_m_s = 0;
  double tilt_deg = 0;
};
using SteadySeconds = std::span<const SteadySecond>;
using Measure = std::function<double(const SteadySecond&)>;

double mean_over(SteadySeconds seconds, const Measure& measure);

/// A smaller change is not worth judging.
inline constexpr double min_step_percent = 5;

struct Step {
  Span span;  ///< The seconds after it.
  double size_percent = 0;
  bool is_sharp = false;
  int motor = 0;
};

/// Empty unless `measure` is, at least roughly, low in all seconds before and high in all after.
std::optional<Step> judge_step(SteadySeconds before, SteadySeconds after, double size_percent,
                               const Measure& measure);

/// Adds a signal that is the size of the largest step while that step is seen, and otherwise 0. The
/// flight must have motor commands.
void add_step_signal(FlightSignals& flight, SignalKey key,
                     std::optional<Step> (*find_step)(SteadySeconds before, SteadySeconds after));

}  // namespace mavloom::analysis::subjects::motors
