#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/scene.hpp"

namespace mavloom::analysis {
namespace {

using PerMotor = std::vector<double>;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}
double mean_of(std::span<const double> values) {
  return sum_of(values) / static_cast<double>(values.size());
}

// To make up for one weak motor, a mixer adds equal parts of thrust, of tilt along that arm and of
// yaw. That motor's command then leads the next by a share of the whole spread that the number of
// motors fixes: 1 of four, 0.5 of six, 0.37 of eight. Offset weight or wind gives at most half of
// that, and twisted mounts none. So no geometry is needed.
struct Lead {
  int motor = 0;
  double fit = 0;   // 1 if the pattern is that of one weak motor.
  double loss = 0;  // The share of its thrust that the motor would have to lack, in percent.
};

Lead lead_in(const PerMotor& excess, const PerMotor& thrust, bool is_saturated) {
  const auto top = std::ranges::max_element(excess);
  double second = -forever;
  for (auto each = excess.begin(); each != excess.end(); ++each) {
    if (each != top) second = std::max(second, *each);
  }
  const double spread = *top - std::ranges::min(excess);
  Lead lead{static_cast<int>(top - excess.begin())};
  if (spread <= 0 || thrust[lead.motor] < 0.1) return lead;
  const std::size_t count = excess.size();
  const auto [least_share, gain] = count <= 4   ? std::pair(0.65, 1.0)
                                   : count <= 6 ? std::pair(0.36, 2.0)
                                                : std::pair(0.24, 4.0);
  // At the ceiling the command can lead no further.
  lead.fit =
      std::min((*top - second) / spread / (is_saturated ? least_share / 2 : least_share), 1.0);
  lead.loss = std::min(100 * gain * (*top - second) / thrust[lead.motor], 100.0);
  return lead;
}

class MotorMeans {
 public:
  explicit MotorMeans(const Scene& scene) {
    for (const Signal& command : scene.history.motors.commands) {
      means_.emplace_back(within(command.points, scene.window));
    }
  }

  // Empty if a motor has no reading there.
  const PerMotor& over(Span window) {
    values_.clear();
    for (MovingMean& mean : means_) values_.push_back(mean.over(window));
    if (!is_known(sum_of(values_))) values_.clear();
    return values_;
  }

 private:
  std::vector<MovingMean> means_;
  PerMotor values_;
};

PerMotor thrusts_of(const Motors& motors, PerMotor commands) {
  for (double& command : commands) command = motors.thrust(command);
  return commands;
}

void derive_extremes(Scene& scene, const Signal& basis) {
  const Motors& motors = scene.history.motors;
  Trace& highest = *scene.copy("motor.highest", "us", &basis);
  Trace& lowest = *scene.copy("motor.lowest", "us", &basis);
  for (const Signal& command : motors.commands) {
    const Points points = within(command.points, scene.window);
    for (std::size_t i = 0; i < points.size(); ++i) {
      double& high = highest.signal.points[i].value;
      double& low = lowest.signal.points[i].value;
      if (!(points[i].value <= high) && is_known(high)) high = points[i].value;
      if (!(points[i].value >= low) && is_known(low)) low = points[i].value;
    }
  }
  // Without parameters, the ceiling may be anywhere that the commands top out, and the floor
  // anywhere in its usual range: readings there neither trigger nor clear.
  const double seen = highest_of(highest.signal.points);
  const bool is_guessed = !motors.has_known_limits;
  highest.limit = (is_guessed && seen >= 1895 ? seen : motors.ceiling) - 2.5;
  lowest.limit = motors.floor + 2.5;
  highest.limit_source = lowest.limit_source =
      is_guessed ? "usual output limits" : "logged output limits";
  const double middle = (motors.floor + motors.ceiling) / 2;
  for (std::size_t i = 0; i < highest.signal.points.size(); ++i) {
    double& high = highest.signal.points[i].value;
    double& low = lowest.signal.points[i].value;
    if (high < middle) low = middle;  // All are low: it is descending or idling.
    if (is_guessed && low > *lowest.limit && low < 1250) low = unknown_value;
    if (is_guessed && seen < 1895 && high >= std::max(seen - 2, 1800.0)) high = unknown_value;
  }
}

void derive_balance(Scene& scene, const Signal& basis) {
  const Motors& motors = scene.history.motors;
  const Span aloft{scene.aloft().begin, scene.episode.touchdown.value_or(scene.aloft().end)};
  MotorMeans slow(scene);
  scene.derive("motor.spread", "us", &basis, [&](const Point& point) {
    const double end = std::min(std::max(point.time, aloft.begin + 10), aloft.end);
    const PerMotor& means = slow.over({std::max(end - 20, aloft.begin), end});
    return means.empty() ? unknown_value : std::ranges::max(means) - std::ranges::min(means);
  });

  // A motor that was weak from the start must stand out by as much as a severe imbalance.
  constexpr double severe_spread = 150;
  const double saturated = *scene.find("motor.highest")->limit - 10;
  MotorMeans quick(scene);
  scene.derive("motor.deficit", "%", &basis, [&](const Point& point) {
    const PerMotor& means = quick.over({point.time - 1, point.time + 1});
    if (means.empty()) return unknown_value;
    const auto [lowest, highest] = std::ranges::minmax(means);
    const PerMotor thrusts = thrusts_of(motors, means);
    const Lead lead = lead_in(thrusts, thrusts, highest >= saturated);
    const double weight = lead.fit * lead.fit * std::min((highest - lowest) / severe_spread, 1.0);
    return lead.loss * weight * weight;
  });
}

// A second of steady flight.
struct Second {
  double time = 0;
  PerMotor thrusts;
  double lift = 0;  // The upward part of their mean, at a constant voltage.
  double climb = 0;
  double tilt = 0;
};
using Seconds = std::span<const Second>;

std::vector<Second> steady_seconds(const Scene& scene) {
  const Episode& episode = scene.episode;
  MotorMeans means(scene);
  MovingMean height(scene.logged("height"));
  MovingMean climb(scene.logged("climb"));
  MovingMean tilt(scene.points("attitude.tilt"));
  MovingMean voltage(scene.logged("battery.voltage"));
  const double usual_voltage = median_of(scene.logged("battery.voltage"));
  std::vector<Second> seconds;
  double next = scene.aloft().begin + 2;
  for (const Point& point : scene.points("motor.highest")) {
    if (point.time < next || !any_holds(episode.airborne, point.time)) continue;
    next = point.time + 0.95;
    const Span span{point.time, next};
    const Span around{span.begin - 0.5, span.end + 0.5};
    if (span.end > episode.touchdown.value_or(scene.aloft().end)) break;
    const PerMotor& commands = means.over(span);
    if (commands.empty() || std::abs(height.over(around) - episode.ground_level) < 1) continue;
    Second second{point.time, thrusts_of(scene.history.motors, commands), 0, climb.over(around),
                  tilt.over(around)};
    const double level = voltage.over(around) / usual_voltage;
    second.lift = mean_of(second.thrusts) * (is_known(level) ? level * level : 1) *
                  (is_known(second.tilt) ? std::cos(second.tilt / degrees_per_radian) : 1);
    if (second.lift > 0) seconds.push_back(std::move(second));
  }
  return seconds;
}

using Measure = std::function<double(const Second&)>;

double mean_over(Seconds seconds, const Measure& measure) {
  double sum = 0;
  for (const Second& second : seconds) sum += measure(second);
  return sum / static_cast<double>(seconds.size());
}

struct Step {
  Span span;
  double size = 0;
  bool is_sharp = false;
  int motor = 0;
};

// Wind and manoeuvres come and go. Damage comes at once, and stays: the seconds before and after
// lie on either side of the step's middle. Empty if not even roughly so.
std::optional<Step> judge_step(Seconds before, Seconds after, double size, const Measure& measure) {
  const double low = mean_over(before, measure);
  const double high = mean_over(after, measure);
  const auto is_high = [&](const Second& second) { return measure(second) > (low + high) / 2; };
  const double agreement = std::min(mean_over(after, is_high), 1 - mean_over(before, is_high));
  const double at_once = mean_over(after.first(3), measure) - mean_over(before.last(3), measure);
  if (agreement < 0.85 || !is_high(after[0]) || is_high(before.back())) return std::nullopt;
  // A turn at a waypoint takes up two seconds in twenty.
  return Step{{after.front().time, after.back().time + 1},
              size,
              agreement >= 0.89 && at_once > 0.7 * (high - low)};
}

std::optional<Step> motor_step(Seconds before, Seconds after) {
  PerMotor now(after[0].thrusts.size());
  PerMotor change(now.size());
  for (std::size_t motor = 0; motor < now.size(); ++motor) {
    for (const Second& second : after)
      now[motor] += second.thrusts[motor] / static_cast<double>(after.size());
    for (const Second& second : before)
      change[motor] -= second.thrusts[motor] / static_cast<double>(before.size());
    change[motor] += now[motor];
  }
  const Lead lead = lead_in(change, now, false);
  // A motor that only catches up with the others is not weak.
  if (lead.fit < 1 || lead.loss < 5 || now[lead.motor] < std::ranges::max(now)) return std::nullopt;
  auto step = judge_step(before, after, lead.loss, [&](const Second& second) {
    return second.thrusts[lead.motor] / mean_of(second.thrusts);
  });
  if (step) step->motor = lead.motor;
  return step;
}

std::optional<Step> lift_step(Seconds before, Seconds after) {
  const auto change = [&](const Measure& measure) {
    return mean_over(after, measure) - mean_over(before, measure);
  };
  const double size = 100 * change(&Second::lift) / mean_over(before, &Second::lift);
  // Climbing and speed need more thrust of a healthy aircraft.
  if (size < 5 || change(&Second::climb) > 1.5 || change(&Second::tilt) > 10) return std::nullopt;
  return judge_step(before, after, size, &Second::lift);
}

// The trace is the size of the largest step while it is seen, and unknown if that step is blurred.
Step derive_step(Scene& scene, std::string id, const Signal& basis, Seconds seconds,
                 std::optional<Step> (*find_step)(Seconds, Seconds)) {
  constexpr std::size_t window = 20;
  Step best{{forever, forever}};
  for (std::size_t i = 4; i + 5 <= seconds.size(); ++i) {
    const auto step = find_step(seconds.first(i).last(std::min(i, window)),
                                seconds.subspan(i, std::min(seconds.size() - i, window)));
    if (step && step->size * (step->is_sharp ? 2 : 1) > best.size * (best.is_sharp ? 2 : 1))
      best = *step;
  }
  const double shown = best.is_sharp || best.size < 10 ? best.size : unknown_value;
  scene.derive(std::move(id), "%", &basis, [&](const Point& point) {
    return best.span.holds(point.time) ? shown : point.value * 0;
  });
  return best;
}

}  // namespace

void derive_motors(Scene& scene) {
  const Motors& motors = scene.history.motors;
  if (motors.commands.empty()) return;
  for (const Signal& command : motors.commands) scene.copy(command.id, command.unit, &command);
  Signal basis = scene.find("motor.1")->signal;
  basis.origin = motors.origin();
  derive_extremes(scene, basis);
  derive_balance(scene, basis);
  const std::vector<Second> seconds = steady_seconds(scene);
  scene.stepped_motor = derive_step(scene, "motor.step", basis, seconds, motor_step).motor;
  derive_step(scene, "thrust.step", basis, seconds, lift_step);
}

void derive_thrust(Scene& scene) {
  const History& history = scene.history;
  if (history.signal("climb") == nullptr) return;
  const Motors& motors = history.motors;
  const double middle = (motors.floor + motors.ceiling) / 2;
  // `value` sees only readings in which all motors work hard and the aircraft is under control.
  const auto derive = [&](std::string id, std::string unit, double max_tilt, auto value) {
    Companion climb(scene.logged("climb"), 1.1);
    Companion lowest(scene.points("motor.lowest"), 1.1);
    Companion tilt(scene.points("attitude.tilt"), 1.1);
    Companion error(scene.points("attitude.error"), 1.1);
    Trace* trace = scene.derive(
        std::move(id), std::move(unit), history.signal("throttle"), [&](const Point& point) {
          const double rate = climb.at(point.time);
          if (!is_known(rate) || !is_known(point.value)) return unknown_value;
          const bool is_other = lowest.at(point.time) < middle || tilt.at(point.time) > max_tilt ||
                                error.at(point.time) > 30;
          return is_other ? 0 : value(point.value, rate);
        });
    if (trace != nullptr) trace->inputs = scene.inputs({"climb"});
  };
  derive("thrust.sink", "m/s", 15,
         [](double throttle, double climb) { return throttle >= 90 ? std::max(-climb, 0.0) : 0; });
  derive("thrust.effort", "%", 40,
         [](double throttle, double climb) { return climb < 0.5 ? throttle : 0; });
}

}  // namespace mavloom::analysis
