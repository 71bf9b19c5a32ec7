#include "analysis/subjects/motors/steps.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/battery/battery.hpp"

namespace mavloom::analysis::subjects::motors {
namespace {

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::vector<SteadySecond> find_steady_seconds(const FlightSignals& flight) {
  constexpr double takeoff_duration_s = 2;
  constexpr double length_s = 0.95;  // A little short, so that samples at 1 Hz each begin one.
  constexpr double margin_s = 0.5;   // The other signals may be slower than the commands.
  constexpr double min_height_m = 1;
  const ArmedPeriod& period = flight.period;
  MotorMeans means(flight);
  MovingMean height(flight.logged(signals::height));
  MovingMean climb(flight.logged(signals::climb));
  MovingMean tilt(flight.points(signals::attitude_tilt));
  MovingMean voltage(flight.logged(signals::battery_voltage));
  const double usual_voltage = median_of(flight.logged(signals::battery_voltage));
  const Points samples = within(flight.session.motors.commands.front().points, flight.window);
  std::vector<SteadySecond> seconds;
  double next = period.aloft().begin + takeoff_duration_s;
  for (const double time : samples.times()) {
    if (time < next || !any_holds(period.airborne, time) ||
        !flight.regimes.is_in(Regime::hover, time))
      continue;
    next = time + length_s;
    const Span span{time, next};
    const Span around{span.begin - margin_s, span.end + margin_s};
    if (span.end > period.end_of_flight()) break;
    const PerMotor& commands = means.over(span);
    if (commands.empty() || std::abs(height.over(around) - period.ground_level_m) < min_height_m)
      continue;
    SteadySecond second{time, thrusts_of(flight.session.motors, commands), 0, climb.over(around),
                        tilt.over(around)};
    // The thrust of a command goes with the square of the voltage.
    const double level = voltage.over(around) / usual_voltage;
    second.lift = mean_of(second.thrusts) * (is_known(level) ? level * level : 1) *
                  (is_known(second.tilt_deg) ? std::cos(second.tilt_deg / degrees_per_radian) : 1);
    if (second.lift > 0) seconds.push_back(std::move(second));
  }
  return seconds;
}

// A sharp step counts for more than a blurred one of the same size.
double weight_of(const Step& step) {
  constexpr double sharp_factor = 2;
  return step.size_percent * (step.is_sharp ? sharp_factor : 1);
}

}  // namespace

double mean_of(std::span<const double> values) {
  return sum_of(values) / static_cast<double>(values.size());
}

PerMotor thrusts_of(const MotorOutputs& outputs, PerMotor commands_us) {
  for (double& command : commands_us) command = outputs.thrust(command);
  return commands_us;
}

MotorMeans::MotorMeans(const FlightSignals& flight) {
  for (const TimeSeries& command : flight.session.motors.commands)
    means_.emplace_back(within(command.points, flight.window));
}

const PerMotor& MotorMeans::over(Span window) {
  values_.clear();
  for (MovingMean& mean : means_) values_.push_back(mean.over(window));
  if (!is_known(sum_of(values_))) values_.clear();
  return values_;
}

double mean_over(SteadySeconds seconds, const Measure& measure) {
  double sum = 0;
  for (const SteadySecond& second : seconds) sum += measure(second);
  return sum / static_cast<double>(seconds.size());
}

std::optional<Step> judge_step(SteadySeconds before, SteadySeconds after, double size_percent,
                               const Measure& measure) {
  // These are shares of the seconds that lie on their own side of the step's middle. A turn at a
  // waypoint takes up two seconds in twenty.
  constexpr double min_agreement = 0.85;
  constexpr double sharp_agreement = 0.89;
  // In a sharp step, this share of the change comes within a few seconds.
  constexpr double sharp_share = 0.7;
  constexpr std::size_t sharp_seconds = 3;
  const double low = mean_over(before, measure);
  const double high = mean_over(after, measure);
  const auto is_high = [&](const SteadySecond& second) {
    return measure(second) > (low + high) / 2;
  };
  const double agreement = std::min(mean_over(after, is_high), 1 - mean_over(before, is_high));
  const double at_once = mean_over(after.first(sharp_seconds), measure) -
                         mean_over(before.last(sharp_seconds), measure);
  if (agreement < min_agreement || !is_high(after[0]) || is_high(before.back()))
    return std::nullopt;
  return Step{{after.front().time, after.back().time + 1},
              size_percent,
              agreement >= sharp_agreement && at_once > sharp_share * (high - low)};
}

void add_step_signal(FlightSignals& flight, SignalKey key,
                     std::optional<Step> (*find_step)(SteadySeconds before, SteadySeconds after)) {
  constexpr std::size_t max_seconds_on_a_side = 20;
  constexpr std::size_t min_seconds_before = 4;
  constexpr std::size_t min_seconds_after = 5;
  constexpr double max_harmless_percent = 10;
  const std::vector<SteadySecond> all = find_steady_seconds(flight);
  const SteadySeconds seconds = all;
  Step best{{forever, forever}};
  for (std::size_t i = min_seconds_before; i + min_seconds_after <= seconds.size(); ++i) {
    const auto step =
        find_step(seconds.first(i).last(std::min(i, max_seconds_on_a_side)),
                  seconds.subspan(i, std::min(seconds.size() - i, max_seconds_on_a_side)));
    if (step && weight_of(*step) > weight_of(best)) best = *step;
  }
  // A large step that is blurred shows neither a fault nor health.
  const double shown =
      best.is_sharp || best.size_percent < max_harmless_percent ? best.size_percent : unknown_value;
  const TimeSeries basis = flight.session.motors.all_together();
  FlightSignal* signal = flight.derive(key, &basis, [&](const Reading& command) {
    return best.span.holds(command.time) ? shown : zero_if_known(command.value);
  });
  signal->motor = best.motor;
  const Span watched = flight.period.watched;
  if (longest_gap(flight.logged(signals::height), watched) > static_cast<double>(min_seconds_after))
    signal->cannot_clear = "without the height, it is not known which seconds were steady flight";
}

}  // namespace mavloom::analysis::subjects::motors
