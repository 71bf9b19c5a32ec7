#include "analysis/subjects/crash/crash.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/ending/ending.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// An impact is a descent that was still fast with no room left to brake.
void add_impact_speed(FlightSignals& flight) {
  constexpr double braking_time_s = 0.6;
  constexpr double max_lookback_s = 3;
  constexpr double after_touchdown_s = 0.5;
  const double touchdown = flight.period.touchdown.value_or(forever);
  // Slow samples widen the time, so that it holds at least two of them.
  const Points before =
      within(flight.logged(signals::climb), {touchdown - max_lookback_s, touchdown});
  Span landing{touchdown - braking_time_s, touchdown + after_touchdown_s};
  if (before.size() >= 2) landing.begin = std::min(landing.begin, before.time(before.size() - 2));
  FlightSignal* speed = flight.derive(
      signals::impact_speed, flight.session.find(signals::climb), [&](const Reading& climb) {
        return landing.holds(climb.time) ? std::max(-climb.value, 0.0) : zero_if_known(climb.value);
      });
  if (speed != nullptr) speed->inputs = flight.inputs({signals::height});
}

void add_disarm_height(FlightSignals& flight) {
  constexpr double last_moments_s = 1.5;
  constexpr double min_power_percent = 2 * idle_throttle_percent;
  const ArmedPeriod& period = flight.period;
  const double end = period.watched.end;
  const Points throttle = flight.logged(signals::throttle);
  const bool had_power =
      highest_of(within(throttle, {end - last_moments_s, end})) >= min_power_percent;
  const bool was_cut_in_air = period.is_disarmed && ending::is_airborne_at_end(period) && had_power;
  FlightSignal* height =
      ending::add_height_mark(flight, signals::disarm_height,
                              was_cut_in_air ? std::optional(period.aloft().end) : std::nullopt);

  // Lost records can hide the disarming, or the throttle before it, but not the way down.
  const auto powered = last_where(within(throttle, period.watched),
                                  [](double value) { return value >= idle_throttle_percent; });
  const Span unpowered{powered ? powered->time : period.watched.begin, end};
  if (height != nullptr && period.end_is_seen &&
      highest_of(within(flight.logged(signals::height), unpowered)) >
          period.ground_level_m + max_ground_height_m) {
    height->cannot_clear = "it was still in the air when its throttle was last seen";
  }
}

void add_signals(FlightSignals& flight) {
  add_impact_speed(flight);
  add_disarm_height(flight);
}

// Every sample counts here, since an oscillation may never stay past a threshold for its hold time.
std::vector<Span> find_upsets(const Assessment& assessment) {
  const FlightSignals& flight = assessment.flight;
  std::vector<Span> all;
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset}) {
    if (!assessment.applies(*rule) || !flight.session.is_of_known_kind()) continue;
    const Limit limit{assessment.of(*rule).threshold()};
    for (const Excursion& each :
         find_excursions(flight.points(*rule->signal), limit, flight.period))
      all.push_back(each.span);
  }
  for (const Excursion& each : assessment.of(rules::crash_overturned).excursions)
    all.push_back(each.span);
  std::ranges::sort(all, {}, &Span::begin);
  std::vector<Span> upsets;
  for (const Span& span : all) append_merged(upsets, span, settling_time_s);
  return upsets;
}

// The accident begins at the earliest of the impact, an end in the air, the autopilot's crash
// report and the upset that led up to the end of the flight.
void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  constexpr double crash_report_delay_s = 3;
  const ArmedPeriod& period = assessment.flight.period;
  const auto has_excursion = [&](const Rule& rule) {
    return !assessment.of(rule).excursions.empty();
  };
  outcome.upsets = find_upsets(assessment);
  if (has_excursion(rules::crash_impact)) outcome.impact = period.touchdown;

  std::optional<double>& accident = outcome.accident;
  accident = outcome.impact;
  if (!accident && (assessment.is_triggered(rules::crash_disarm) ||
                    assessment.is_triggered(rules::log_ends_airborne)))
    accident = period.watched.end;
  if (const auto reports = assessment.flight.alerts_about(AlertTopic::crash); !reports.empty())
    accident = std::min(accident.value_or(forever), reports.front()->time() - crash_report_delay_s);

  const double end = std::min(accident.value_or(forever), period.end_of_flight());
  const auto last = std::ranges::find_if(
      outcome.upsets, [&](const Span& upset) { return upset.end + 2 * settling_time_s >= end; });
  if (last == outcome.upsets.end()) return;
  // One stray sample shortly before a landing is no accident.
  const bool is_real = has_excursion(rules::attitude_tracking) ||
                       has_excursion(rules::attitude_upset) ||
                       has_excursion(rules::crash_overturned);
  if (accident || is_real) accident = std::min(accident.value_or(forever), last->begin);
}

constexpr CauseDefinition definition{.kind = CauseKind::unknown, .counts_aftermath = true};

bool is_explained(double time, const FlightOutcome& outcome,
                  std::span<const Candidate> candidates) {
  constexpr double onset_slack_s = 1;
  const bool is_upset = any_holds(outcome.upsets, time);
  return std::ranges::any_of(candidates, [&](const Candidate& each) {
    if (each.is_harmless || (is_upset && !each.definition->can_overturn)) return false;
    return each.cause.onset - each.cause.onset_uncertainty <= time + onset_slack_s &&
           time <= each.end + max_delay_of_effect_s;
  });
}

// Adds a loss of control that nothing before it accounts for.
void find_unexplained(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const FlightOutcome& outcome = assessment.outcome();
  const ArmedPeriod& period = assessment.flight.period;
  if (outcome.accident && is_explained(*outcome.accident, outcome, candidates)) return;
  CauseBuilder builder(assessment, definition, "Control was lost, and the log does not show why");
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset, &rules::crash_check,
                           &rules::crash_overturned, &rules::crash_impact, &rules::crash_disarm}) {
    builder.add_rule(*rule, [&](const Excursion& each) {
      return !is_explained(each.span.begin, outcome, candidates);
    });
  }
  builder.add_reports(AlertTopic::crash);
  if (!builder.has_signs()) return;

  Cause& cause = builder.candidate.cause;
  if (outcome.upsets.empty()) cause.summary = "It came down hard, and the log does not show why";
  cause.onset =
      std::min(cause.onset, std::max(outcome.accident.value_or(forever), period.aloft().begin));
  if (!outcome.impact && cause.onset > period.touchdown.value_or(forever))
    cause.summary = "It tipped over at the ground, and the log does not show why";
  if (any_holds(assessment.flight.session.aerobatics, cause.onset))
    builder.add_objection(
        "It was in an aerobatic mode, so the pilot may have commanded the attitude");
  builder.candidate.end = forever;
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::impact_speed, &signals::disarm_height};
constexpr const Rule* rule_list[] = {&rules::crash_check, &rules::crash_overturned,
                                     &rules::crash_impact, &rules::crash_disarm};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_unexplained = find_unexplained,
};

}  // namespace mavloom::analysis::subjects::crash
