#include <algorithm>

#include "analysis/subjects/motors/motors.hpp"
#include "analysis/subjects/motors/speeds.hpp"
#include "analysis/subjects/motors/steps.hpp"

namespace mavloom::analysis::subjects::motors {
namespace {

// To make up for one weak motor, a mixer adds equal parts of thrust, of tilt along that arm and of
// yaw. That motor's command then leads the next by a share of the whole spread that the number of
// motors fixes: 1 of four, 0.5 of six, 0.37 of eight. Offset weight or wind gives at most half of
// that, and twisted mounts none. So no geometry is needed.
struct Lead {
  int motor = 0;
  double fit = 0;           // It is 1 if the pattern is that of one weak motor.
  double loss_percent = 0;  // The share of its thrust that the motor would have to lack.
};

struct MixerPattern {
  double least_share = 0;    // A lead of this share of the spread fits one weak motor fully.
  double loss_per_lead = 0;  // The thrust that the motor lacks, for each unit by which it leads.
};

MixerPattern pattern_for(std::size_t motor_count) {
  constexpr MixerPattern of_four{0.65, 1};
  constexpr MixerPattern of_six{0.36, 2};
  constexpr MixerPattern of_eight_or_more{0.24, 4};
  if (motor_count <= 4) return of_four;
  return motor_count <= 6 ? of_six : of_eight_or_more;
}

Lead lead_in(const PerMotor& excess, const PerMotor& thrust, bool is_saturated) {
  constexpr double min_thrust = 0.1;  // Below this share of full thrust, the motors only idle.
  const auto top = std::ranges::max_element(excess);
  double second = -forever;
  for (auto each = excess.begin(); each != excess.end(); ++each) {
    if (each != top) second = std::max(second, *each);
  }
  const double spread = *top - std::ranges::min(excess);
  Lead lead{static_cast<int>(top - excess.begin())};
  if (spread <= 0 || thrust[lead.motor] < min_thrust) return lead;
  const MixerPattern pattern = pattern_for(excess.size());
  // At the ceiling the command can lead no further, so half the usual lead is enough.
  const double least_share = is_saturated ? pattern.least_share / 2 : pattern.least_share;
  lead.fit = std::min((*top - second) / spread / least_share, 1.0);
  lead.loss_percent =
      std::min(percent * pattern.loss_per_lead * (*top - second) / thrust[lead.motor], percent);
  return lead;
}

// The highest and the lowest command at each sample. Both are unknown if any command is.
struct Extremes {
  std::vector<double> highest;
  std::vector<double> lowest;
};

Extremes find_extremes(const FlightSignals& flight, std::size_t samples) {
  Extremes all{std::vector(samples, -forever), std::vector(samples, forever)};
  for (const TimeSeries& command : flight.session.motors.commands) {
    const Points points = within(command.points, flight.window);
    for (std::size_t i = 0; i < samples; ++i) {
      const double value = points.value(i);
      if (!(value <= all.highest[i]) && is_known(all.highest[i])) all.highest[i] = value;
      if (!(value >= all.lowest[i]) && is_known(all.lowest[i])) all.lowest[i] = value;
    }
  }
  return all;
}

// Without parameters, the ceiling may be anywhere that the commands top out, and the floor anywhere
// in its usual range. Readings there become unknown, so that they neither trigger nor clear.
void add_extremes(FlightSignals& flight, const TimeSeries& basis) {
  constexpr double limit_tolerance_us = 2.5;
  constexpr double min_usual_ceiling_us = 1895;
  constexpr double near_top_us = 2;
  constexpr double max_usual_floor_us = 1250;
  const MotorOutputs& outputs = flight.session.motors;
  FlightSignal& highest = *flight.add(signals::motor_highest, &basis);
  FlightSignal& lowest = *flight.add(signals::motor_lowest, &basis);
  Extremes extremes = find_extremes(flight, highest.points.size());

  double seen = unknown_value;
  for (const double high : extremes.highest) seen = std::fmax(seen, high);
  const bool is_guessed = !outputs.has_known_limits;
  highest.limit =
      (is_guessed && seen >= min_usual_ceiling_us ? seen : outputs.ceiling_us) - limit_tolerance_us;
  lowest.limit = outputs.floor_us + limit_tolerance_us;
  highest.limit_source = lowest.limit_source =
      is_guessed ? "usual output limits" : "logged output limits";
  const double middle = outputs.middle_us();
  for (std::size_t i = 0; i < extremes.highest.size(); ++i) {
    double& high = extremes.highest[i];
    double& low = extremes.lowest[i];
    if (high < middle) low = middle;  // All are low, so it is only descending or idling.
    if (!is_guessed) continue;
    if (low > *lowest.limit && low < max_usual_floor_us) low = unknown_value;
    if (seen < min_usual_ceiling_us &&
        high >= std::max(seen - near_top_us, min_possible_ceiling_us))
      high = unknown_value;
  }
  highest.points = highest.points.with_values(PackedColumn::pack(std::move(extremes.highest)));
  lowest.points = lowest.points.with_values(PackedColumn::pack(std::move(extremes.lowest)));
}

// The means are over the time before each sample, but never reach outside the flight.
void add_spread(FlightSignals& flight, const TimeSeries& basis) {
  constexpr double window_s = 20;
  constexpr double min_window_s = 10;
  const Span aloft{flight.period.aloft().begin, flight.period.end_of_flight()};
  MotorMeans slow(flight);
  FlightSignal* spread =
      flight.derive_slow(signals::motor_spread, &basis, [&](const Reading& sample) {
        const double end = std::min(std::max(sample.time, aloft.begin + min_window_s), aloft.end);
        const PerMotor& means = slow.over({std::max(end - window_s, aloft.begin), end});
        return means.empty() ? unknown_value : std::ranges::max(means) - std::ranges::min(means);
      });
  if (has_dropout(basis.points, aloft))
    spread->cannot_clear = "a mean over a gap in the commands may be too low";
}

// A motor that was weak from the start must stand out by as much as a severe imbalance. The loss is
// therefore weighed down where the pattern fits poorly, or the spread is small.
void add_deficit(FlightSignals& flight, const TimeSeries& basis) {
  constexpr double severe_spread_us = 150;
  constexpr double near_ceiling_us = 10;
  constexpr double half_window_s = 1;
  const double saturated = *flight.find(signals::motor_highest)->limit - near_ceiling_us;
  MotorMeans quick(flight);
  PerMotor thrusts;
  flight.derive(signals::motor_deficit, &basis, [&](const Reading& sample) {
    const PerMotor& means = quick.over({sample.time - half_window_s, sample.time + half_window_s});
    if (means.empty()) return unknown_value;
    const auto [lowest, highest] = std::ranges::minmax(means);
    thrusts = means;
    thrusts = thrusts_of(flight.session.motors, std::move(thrusts));
    const Lead lead = lead_in(thrusts, thrusts, highest >= saturated);
    const double weight =
        lead.fit * lead.fit * std::min((highest - lowest) / severe_spread_us, 1.0);
    return lead.loss_percent * weight * weight;
  });
}

std::optional<Step> find_motor_step(SteadySeconds before, SteadySeconds after) {
  PerMotor now(after[0].thrusts.size());
  PerMotor change(now.size());
  for (std::size_t motor = 0; motor < now.size(); ++motor) {
    for (const SteadySecond& second : after)
      now[motor] += second.thrusts[motor] / static_cast<double>(after.size());
    for (const SteadySecond& second : before)
      change[motor] -= second.thrusts[motor] / static_cast<double>(before.size());
    change[motor] += now[motor];
  }
  const Lead lead = lead_in(change, now, false);
  if (lead.fit < 1 || lead.loss_percent < min_step_percent) return std::nullopt;
  // A motor that only catches up with the others is not weak.
  if (now[lead.motor] < std::ranges::max(now)) return std::nullopt;
  auto step = judge_step(before, after, lead.loss_percent, [&](const SteadySecond& second) {
    return second.thrusts[lead.motor] / mean_of(second.thrusts);
  });
  if (step) step->motor = lead.motor;
  return step;
}

}  // namespace

void add_signals(FlightSignals& flight) {
  const std::vector<TimeSeries>& commands = flight.session.motors.commands;
  if (commands.empty()) return;
  for (std::size_t i = 0; i < std::min(commands.size(), std::size(signals::motor_commands)); ++i)
    flight.add(signals::motor_commands[i], &commands[i]);
  const TimeSeries basis = flight.session.motors.all_together();
  add_extremes(flight, basis);
  add_spread(flight, basis);
  add_deficit(flight, basis);
  add_speed_signal(flight);
  add_step_signal(flight, signals::motor_step, find_motor_step);
}

}  // namespace mavloom::analysis::subjects::motors
