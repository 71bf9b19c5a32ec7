#include "analysis/subjects/tuning/tuning.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::tuning {
namespace {

// The root of the mean square about the mean, if the values go to and fro at least once a second,
// or as often as so few samples can show. Otherwise it is 0.
double swing_of(std::span<const double> values, double duration_s) {
  constexpr double samples_per_crossing = 4;
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  for (const double value : values) mean += value;
  mean /= count;
  double square = 0;
  for (const double value : values) square += (value - mean) * (value - mean);
  const double swing = std::sqrt(square / count);
  int side = 0;
  int crossings = 0;
  for (const double value : values) {
    if (!(std::abs(value - mean) > swing / 2)) continue;
    const int now = value > mean ? 1 : -1;
    crossings += std::exchange(side, now) == -now ? 1 : 0;
  }
  return crossings >= std::min(2 * duration_s - 1, count / samples_per_crossing)
             ? swing
             : zero_if_known(swing);
}

constexpr std::string_view too_few_samples = "an oscillation could hide between its samples";

// The records are cut into blocks, and each gets the largest swing of any channel in it.
template <class Value>
FlightSignal* add_swing(FlightSignals& flight, SignalKey key, const TimeSeries& basis,
                        std::size_t channels, Value value_of) {
  constexpr double min_block_s = 3;
  constexpr std::size_t min_block_size = 8;
  constexpr std::size_t max_block_size = 160;
  const Points records = within(basis.points, flight.window);
  std::vector<double> values;
  std::size_t end = 0;
  double swing = unknown_value;
  FlightSignal* signal = flight.derive_slow(key, &basis, [&](const Reading& each) {
    if (end > 0 && each.time <= records.time(end - 1)) return swing;
    const std::size_t begin = count_before(records, each.time);
    end = std::max(count_before(records, each.time + min_block_s), begin + min_block_size);
    if (end > records.size()) {
      end = records.size();
      return swing;
    }
    swing = 0;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      values.clear();
      for (std::size_t i = begin; i < end; i += 1 + (end - begin) / max_block_size)
        values.push_back(value_of(channel, i));
      swing = std::max(swing_of(values, records.time(end - 1) - records.time(begin)), swing);
    }
    return swing;
  });
  const Span aloft = flight.period.aloft();
  if (static_cast<double>(within(records, aloft).size()) < min_swing_rate_hz * aloft.length() ||
      has_dropout(records, aloft))
    signal->cannot_clear = too_few_samples;
  return signal;
}

void add_motor_swing(FlightSignals& flight) {
  const MotorOutputs& outputs = flight.session.motors;
  if (outputs.commands.empty()) return;
  std::vector<Points> commands;
  commands.reserve(outputs.commands.size());
  for (const TimeSeries& command : outputs.commands)
    commands.push_back(within(command.points, flight.window));
  std::vector<double> means(commands.front().size());
  for (const Points& command : commands) {
    for (std::size_t i = 0; i < means.size(); ++i)
      means[i] += command.value(i) / static_cast<double>(commands.size());
  }
  const double scale = percent / (outputs.ceiling_us - outputs.floor_us);
  add_swing(flight, signals::motor_swing, outputs.all_together(), commands.size(),
            [&](std::size_t motor, std::size_t i) {
              return scale * (commands[motor].value(i) - means[i]);
            });
}

void add_attitude_swing(FlightSignals& flight) {
  constexpr double max_target_distance_s = 0.25;
  const TimeSeries* roll = flight.session.find(signals::roll);
  const Points targets[] = {flight.logged(signals::target_roll),
                            flight.logged(signals::target_pitch)};
  const Points angles[] = {flight.logged(signals::roll), flight.logged(signals::pitch)};
  if (roll == nullptr || targets[0].empty() || angles[0].size() != angles[1].size()) return;
  const Span aloft = flight.period.aloft();
  if (static_cast<double>(
          std::min(within(angles[0], aloft).size(), within(targets[0], aloft).size())) <
      min_swing_rate_hz * aloft.length()) {
    // In so few samples any manoeuvre looks like a swing.
    flight.derive_slow(signals::attitude_swing, roll, [](const Reading&) { return unknown_value; })
        ->cannot_clear = too_few_samples;
    return;
  }
  std::vector<NearestSample> target = {{targets[0], max_target_distance_s},
                                       {targets[1], max_target_distance_s}};
  FlightSignal* swing = add_swing(flight, signals::attitude_swing, *roll, std::size(angles),
                                  [&](std::size_t axis, std::size_t i) {
                                    const double time = angles[axis].time(i);
                                    if (any_holds(flight.session.aerobatics, time))
                                      return unknown_value;
                                    const double error =
                                        angles[axis].value(i) - target[axis].at(time);
                                    return std::abs(error) > degrees_per_turn / 2
                                               ? error - std::copysign(degrees_per_turn, error)
                                               : error;
                                  });
  swing->inputs = flight.inputs({signals::pitch, signals::target_roll, signals::target_pitch});
  swing->ignores_aerobatics = true;
  swing->inapplicable = attitude::why_not_of_wing(flight);
}

void add_signals(FlightSignals& flight) {
  add_motor_swing(flight);
  add_attitude_swing(flight);
}

// An aircraft that lacks a motor wobbles, as does a plane whose gains are scaled for another speed.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  const CauseKind kind = cause.cause.kind;
  if (kind == CauseKind::thrust || kind == CauseKind::airspeed)
    return cause.is_severe && effect.delay_after(cause) > 0;
  return kind == CauseKind::motor && cause.is_severe &&
         effect.delay_after(cause) > -min_head_start_s;
}

constexpr CauseDefinition definition{.kind = CauseKind::tuning,
                                     .tie_rank = 18,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .is_effect_of = is_effect_of};

// A pilot's sticks, and the modes that test the tuning, swing the target as far as the attitude.
bool is_demanded(const FlightSignals& flight, Span span) {
  constexpr double min_share = 0.7;
  constexpr double window_s = 1;
  double of_targets = 0;
  double of_angles = 0;
  const Points seconds = thinned(within(flight.logged(signals::roll), span), window_s);
  for (const double time : seconds.times()) {
    const auto scatter = [&](SignalKey key) {
      return scatter_of(within(flight.logged(key), {time, time + window_s}));
    };
    of_targets +=
        std::fmax(std::fmax(scatter(signals::target_roll), scatter(signals::target_pitch)), 0);
    of_angles += std::fmax(std::fmax(scatter(signals::roll), scatter(signals::pitch)), 0);
  }
  // An oscillation too quick or too small to show in the attitude still swings the motors.
  return of_angles > *rules::tuning_attitude.threshold * static_cast<double>(seconds.size()) &&
         of_targets > min_share * of_angles;
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double lasting_s = 8;
  const FlightOutcome& outcome = assessment.outcome();
  // A tumble swings everything, and a block that holds its start may begin before it.
  const auto comes_by_itself = [&](const Excursion& each) {
    return !is_demanded(assessment.flight, each.span) &&
           !outcome.is_aftermath({each.span.begin + min_head_start_s, each.span.end});
  };
  const auto matters = [&](const Excursion& each) {
    return comes_by_itself(each) && (each.span.length() >= lasting_s ||
                                     (outcome.accident && each.span.end >= *outcome.accident));
  };
  CauseBuilder builder(assessment, definition, "The controller oscillated");
  builder.add_rule(rules::tuning_motors, matters);
  builder.add_rule(rules::tuning_attitude, matters);
  builder.add_mild_rule(rules::tuning_motors, comes_by_itself);
  builder.add_mild_rule(rules::tuning_attitude, comes_by_itself);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::motor_swing, &signals::attitude_swing};
constexpr const Rule* rule_list[] = {&rules::tuning_motors, &rules::tuning_attitude};

}  // namespace

constinit const Subject subject{
    .name = "the tuning",
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::tuning
