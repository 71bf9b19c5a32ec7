#include "analysis/subjects/motors/motors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/motors/motion.hpp"
#include "analysis/subjects/motors/speeds.hpp"
#include "analysis/subjects/tuning/tuning.hpp"

namespace mavloom::analysis::subjects::motors {
namespace {

// The order of the motors' commands at one sample, in microseconds.
struct Standing {
  int top = -1;
  double highest = -forever;
  double second = -forever;
  double lowest = forever;
};

// The commands of all motors in one flight, by sample.
class Commands {
 public:
  explicit Commands(const FlightSignals& flight) {
    for (const TimeSeries& command : flight.session.motors.commands)
      all_.push_back(within(command.points, flight.window));
  }

  std::span<const double> times() const { return all_.front().times(); }
  std::size_t index_at(double time) const {
    return within(all_.front(), {-forever, time - time_rounding_s}).size();
  }

  Standing at(std::size_t index) const {
    Standing standing;
    for (std::size_t motor = 0; motor < all_.size(); ++motor) {
      const double command = all_[motor].value(index);
      if (!is_known(command)) return {};
      standing.second = std::max(standing.second, std::min(command, standing.highest));
      if (command > standing.highest) standing.top = static_cast<int>(motor);
      standing.highest = std::max(standing.highest, command);
      standing.lowest = std::min(standing.lowest, command);
    }
    return standing;
  }

  int hardest_in(Span span) const {
    std::vector<double> means;
    means.reserve(all_.size());
    for (const Points& command : all_)
      means.push_back(MovingMean(within(command, span)).over(span));
    return static_cast<int>(std::ranges::max_element(means) - means.begin());
  }

 private:
  std::vector<Points> all_;
};

// A run of samples with one motor alone at its ceiling, and another far below.
struct PinnedRun {
  int motor = 0;
  std::size_t first = 0;
  Span span;
  double lead_s = 0;  // The time from the sample before it to its first.
};

std::vector<PinnedRun> find_pinned_runs(const FlightSignals& flight, const Commands& commands) {
  // These are shares of the range from floor to ceiling.
  constexpr double max_below_ceiling = 0.03;
  constexpr double min_above_lowest = 0.45;
  constexpr double min_above_second = 0.04;
  const MotorOutputs& outputs = flight.session.motors;
  const double range = outputs.ceiling_us - outputs.floor_us;
  const std::span<const double> times = commands.times();
  double ceiling = outputs.has_known_limits ? outputs.ceiling_us : min_possible_ceiling_us;
  for (std::size_t i = 0; i < times.size() && !outputs.has_known_limits; ++i)
    ceiling = std::max(ceiling, commands.at(i).highest);
  std::vector<PinnedRun> runs;
  int last_motor = -1;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const Standing now = commands.at(i);
    const double time = times[i];
    const bool is_pinned =
        now.highest >= ceiling - max_below_ceiling * range &&
        now.highest - now.lowest >= min_above_lowest * range &&
        (now.top == last_motor || now.highest - now.second >= min_above_second * range) &&
        any_holds(flight.period.airborne, time) && flight.regimes.is_in(Regime::hover, time);
    if (is_pinned && now.top != last_motor)
      runs.push_back({now.top, i, {time, time}, time - times[i - 1]});
    if (is_pinned) runs.back().span.end = time;
    last_motor = is_pinned ? now.top : -1;
  }
  return runs;
}

// At a steep lean and speed, the air pushes on the frame and loads one motor far more than the
// rest.
bool is_in_hard_flight(const Assessment& assessment, Span span) {
  constexpr double steep_lean_deg = 35;
  const auto overlaps = [&](const Span& upset) {
    return upset.begin < span.end + 1 && upset.end > span.begin;
  };
  return median_of(within(assessment.flight.points(signals::tilt), span)) > steep_lean_deg &&
         std::ranges::none_of(assessment.outcome().upsets, overlaps);
}

// A gust or a collision also drives a motor to its ceiling, but briefly, and after the upset began.
// So a run shows a failure if it lasts, or if an accident comes right after its start.
bool shows_failure(const Assessment& assessment, const PinnedRun& run) {
  constexpr double lasting_s = 2;
  constexpr double longer_than_gust_s = 0.35;
  constexpr double sparse_interval_s = 0.3;  // Such samples cannot show how long a run was.
  constexpr double timing_slack_s = 0.1;
  constexpr double max_upset_delay_s = 1;
  const FlightSignals& flight = assessment.flight;
  const FlightOutcome& outcome = assessment.outcome();
  const double earliest = run.span.begin - run.lead_s - timing_slack_s;
  if (run.span.begin >= flight.period.touchdown.value_or(forever)) return false;
  if (outcome.is_aftermath({earliest, run.span.end})) return false;
  if (run.span.length() >= lasting_s) return !is_in_hard_flight(assessment, run.span);
  if (!outcome.has_crashed() || *outcome.accident > run.span.end + max_delay_of_effect_s)
    return false;
  // On the ground, the motors fight whatever tips it.
  if (outcome.is_tip_over && earliest + 2 * longer_than_gust_s > *outcome.accident) return false;
  if (any_holds(flight.session.aerobatics, run.span.begin)) return false;
  const auto comes_with = [&](double time) {
    return time >= earliest && time <= run.span.end + run.lead_s + max_upset_delay_s;
  };
  const bool is_followed = std::ranges::any_of(outcome.upsets, comes_with, &Span::begin) ||
                           (outcome.impact && comes_with(*outcome.impact));
  return is_followed && (run.span.length() >= longer_than_gust_s || run.lead_s > sparse_interval_s);
}

// Means blur an onset. This measures by how much the motor leads just after the rough onset, and
// moves the onset to the first two samples in a row that lead by half as much.
void sharpen_onset(Cause& cause, double takeoff, const Commands& commands, int motor) {
  constexpr double search_s = 2;
  constexpr double max_needed_lead_us = 100;
  const std::span<const double> times = commands.times();
  const double rough = cause.onset;
  const auto lead_at = [&](std::size_t i) {
    const Standing standing = commands.at(i);
    return standing.top == motor ? standing.highest - standing.second : 0;
  };
  const std::size_t begin =
      std::max<std::size_t>(commands.index_at(std::max(rough - search_s, takeoff)), 1);
  const std::size_t middle = commands.index_at(rough);
  const std::size_t end = commands.index_at(rough + search_s);
  double sum = 0;
  for (std::size_t i = middle; i < end; ++i) sum += lead_at(i);
  const double level = std::min(sum / static_cast<double>(end - middle) / 2, max_needed_lead_us);
  for (std::size_t i = begin; i + 1 < end; ++i) {
    if (lead_at(i) <= level || lead_at(i + 1) <= level) continue;
    // In a turn too a motor leads for a moment, but it then falls back.
    double since = 0;
    for (std::size_t later = i; later < middle; ++later) since += lead_at(later) - level;
    if (since < 0) continue;
    cause.onset = times[i];
    cause.onset_uncertainty = times[i] - times[i - 1];
    return;
  }
}

// Once all motors are short of thrust, or swing to and fro, one is the first to reach its ceiling.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double min_delay_s = 2;
  if (cause.cause.kind == CauseKind::tuning)
    return cause.is_severe && effect.delay_after(cause) >= tuning::min_head_start_s;
  return cause.cause.kind == CauseKind::thrust && effect.delay_after(cause) >= min_delay_s;
}

constexpr CauseDefinition definition{.kind = CauseKind::motor,
                                     .tie_rank = 10,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .overturns_at_once = true,
                                     .is_effect_of = is_effect_of};

// Adds the first run that shows a failure, and returns its motor.
std::optional<int> add_pinned_run(const Assessment& assessment, const Commands& commands,
                                  CauseBuilder& builder) {
  for (const PinnedRun& run : find_pinned_runs(assessment.flight, commands)) {
    if (!shows_failure(assessment, run)) continue;
    const std::string text = fmt::format(
        "Motor {} alone was driven to its ceiling from {:.1f} s to {:.1f} s, "
        "while another was held far back",
        run.motor + 1, run.span.begin, run.span.end);
    builder.add(run.span, run.lead_s, run.span.length() > 0,
                argument_for(rules::motor_ceiling, text,
                             assessment.flight.find(signals::motor_highest)->quote(run.first)));
    return run.motor;
  }
  return std::nullopt;
}

// A long turn or a dash can look like a weak motor, but damage stays.
bool has_stayed(const Assessment& assessment, const Excursion& deficit) {
  const FlightSignals& flight = assessment.flight;
  const double end = assessment.outcome().accident.value_or(flight.period.end_of_flight());
  const Points since = within(flight.points(signals::motor_deficit),
                              {deficit.span.begin, std::max(end, deficit.span.end)});
  // A log that ends in the air may end in the middle of a turn.
  constexpr double longer_than_a_turn_s = 12;
  const bool is_seen_to_stay = flight.period.end_is_seen || assessment.outcome().has_crashed() ||
                               end - deficit.span.begin >= longer_than_a_turn_s;
  return is_seen_to_stay && median_of(since) > assessment.of(rules::motor_weak).threshold() / 2 &&
         !is_in_hard_flight(assessment, deficit.span);
}

struct CommandSigns {
  std::optional<int> motor;
  bool is_pinned = false;
};

CommandSigns add_command_signs(const Assessment& assessment, CauseBuilder& builder) {
  constexpr double head_start_of_means_s = 1.5;
  constexpr double naming_window_s = 2;
  const FlightSignals& flight = assessment.flight;
  if (flight.session.motors.commands.empty() || !assessment.applies(rules::motor_weak)) return {};
  const Commands commands(flight);
  const std::optional<int> pinned = add_pinned_run(assessment, commands, builder);

  // The earliest sign names the motor. A mean shows a fault early, which must not overrule the
  // samples themselves.
  int motor = pinned.value_or(0);
  const auto name_if_first = [&](const Excursion& each, int its_motor) {
    if (each.span.begin + (pinned ? head_start_of_means_s : 0) < builder.onset()) motor = its_motor;
    return true;
  };
  builder.add_rule(rules::motor_step, [&](const Excursion& each) {
    return name_if_first(each, flight.find(signals::motor_step)->motor);
  });
  builder.add_rule(rules::motor_weak, [&](const Excursion& each) {
    const Span start{each.span.begin, std::min(each.span.end, each.span.begin + naming_window_s)};
    return has_stayed(assessment, each) && name_if_first(each, commands.hardest_in(start));
  });
  if (!builder.has_signs()) return {};
  sharpen_onset(builder.candidate.cause, flight.period.aloft().begin, commands, motor);
  return {motor, pinned.has_value()};
}

// An ESC's telemetry can drop out by itself, so it needs another sign, or an upset, to be a cause.
std::optional<int> add_speed_sign(const Assessment& assessment, CauseBuilder& builder) {
  constexpr double max_delay_s = 2;
  std::optional<int> motor;
  const auto name = [&](const Excursion& each) {
    if (!motor) motor = odd_motor_at(assessment.flight, each.span.begin);
    return true;
  };
  builder.add_rule(rules::motor_speed, [&](const Excursion& each) {
    const auto comes_with = [&](double time) {
      return std::abs(time - each.span.begin) < max_delay_s;
    };
    return (comes_with(builder.onset()) ||
            std::ranges::any_of(assessment.outcome().upsets, comes_with, &Span::begin)) &&
           name(each);
  });
  builder.add_mild_rule(rules::motor_speed, name);
  return motor;
}

std::string summary_for(std::optional<int> motor, const std::optional<MotionSign>& motion,
                        bool has_failed) {
  const std::string_view fault = has_failed ? "failed" : "is weak";
  if (motor) return fmt::format("Motor {}, its ESC or its propeller {}", *motor + 1, fault);
  if (motion && !motion->place.empty())
    return fmt::format("A motor at the {}, its ESC or its propeller failed", motion->place);
  return "A motor, its ESC or its propeller failed";
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double soon_after_takeoff_s = 5;
  const FlightSignals& flight = assessment.flight;
  if (!scopes::multicopters.kinds.contains(flight.session.report.vehicle)) return;
  const Span aloft = flight.period.aloft();
  CauseBuilder builder(assessment, definition, "");
  const CommandSigns commanded = add_command_signs(assessment, builder);
  const std::optional<MotionSign> motion = add_motion_sign(assessment, builder);
  const bool was_reported = builder.add_reports(AlertTopic::motor);
  // The ESC is the best witness, and the commands are a better one than the motion.
  std::optional<int> motor = add_speed_sign(assessment, builder);
  if (!builder.has_signs()) return;
  const bool has_failed = motor || motion || was_reported || commanded.is_pinned;
  if (!motor) motor = commanded.motor;
  if (!motor && motion) motor = motion->motor;

  Cause& cause = builder.candidate.cause;
  if (motor) cause.motor = *motor + 1;
  cause.summary = builder.candidate.is_severe
                      ? summary_for(motor, motion, has_failed)
                      : fmt::format("The ESC of motor {} reported a wrong speed", *cause.motor);
  if (builder.candidate.is_severe) builder.candidate.end = aloft.end;
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset, &rules::attitude_spin,
                           &rules::crash_impact})
    builder.corroborate(*rule);
  builder.corroborate(AlertTopic::thrust);
  if (cause.onset < aloft.begin + soon_after_takeoff_s && !assessment.outcome().accident) {
    builder.add_objection(
        "It was so from takeoff: offset weight together with a twisted arm would look the same");
  }
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::motor_commands[0], &signals::motor_commands[1],  &signals::motor_commands[2],
    &signals::motor_commands[3], &signals::motor_commands[4],  &signals::motor_commands[5],
    &signals::motor_commands[6], &signals::motor_commands[7],  &signals::motor_commands[8],
    &signals::motor_commands[9], &signals::motor_commands[10], &signals::motor_commands[11],
    &signals::motor_highest,     &signals::motor_lowest,       &signals::motor_spread,
    &signals::motor_deficit,     &signals::motor_step,         &signals::motor_speed};
constexpr const Rule* rule_list[] = {&rules::motor_ceiling,   &rules::motor_floor,
                                     &rules::motor_imbalance, &rules::motor_weak,
                                     &rules::motor_step,      &rules::motor_speed};

}  // namespace

constinit const Subject subject{
    .name = "the motors",
    .warns_of = CauseKind::motor,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::motors
