#include "analysis/subjects/control/control.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/crash/accident.hpp"
#include "analysis/subjects/crash/crash.hpp"

namespace mavloom::analysis::subjects::control {
namespace {

// A plane this far from its target is out of control.
constexpr double upset_error_deg = 35;

// A sound plane takes a second or more to roll into a turn, so any recent target will do.
double outside_recent_targets(double angle, const Points& targets, double time) {
  constexpr double response_time_s = 1.5;
  constexpr double max_distance_s = 0.3;
  const Points recent = within(targets, {time - response_time_s, time + max_distance_s});
  if (recent.empty()) return unknown_value;
  return std::max({angle - highest_of(recent), lowest_of(recent) - angle, zero_if_known(angle)});
}

void add_signals(FlightSignals& flight) {
  constexpr double half_window_s = 1.5;
  constexpr double min_height_m = 5;
  const FlightSignal* tracked = flight.find(signals::attitude_error);
  if (!flight.session.has_wings() || tracked == nullptr) return;
  NearestSample roll(flight.logged(signals::roll), time_rounding_s);
  NearestSample pitch(flight.logged(signals::pitch), time_rounding_s);
  const Points roll_targets = flight.logged(signals::target_roll);
  const Points pitch_targets = flight.logged(signals::target_pitch);
  FlightSignal* error =
      flight.derive_slow(signals::control_error, tracked, [&](const Reading& each) {
        const double off_in_roll =
            outside_recent_targets(roll.at(each.time), roll_targets, each.time);
        const double off_in_pitch =
            outside_recent_targets(pitch.at(each.time), pitch_targets, each.time);
        // With the nose straight up or down, the roll means little.
        return std::min(std::hypot(off_in_roll, off_in_pitch), each.value) +
               zero_if_known(each.value);
      });
  MovingMean mean(error->points);
  NearestSample height(flight.logged(signals::height), 1);
  error->points = transformed(error->points, [&](const Reading& each) {
    if (height.at(each.time) < flight.period.ground_level_m + min_height_m) return 0.0;
    return zero_if_known(each.value) +
           mean.over({each.time - half_window_s, each.time + half_window_s});
  });
  error->inputs = tracked->inputs;
  error->ignores_aerobatics = true;
  error->inapplicable = attitude::why_not_of_wing(flight);
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  for (const Excursion& each : assessment.of(rules::control_tracking).excursions) {
    if (each.peak > upset_error_deg) outcome.upsets.push_back(each.span);
  }
}

// Surfaces have no grip on the air at too low a speed.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_head_start_s = 2.5;  // The mean shows an error early.
  const CauseKind kind = cause.cause.kind;
  const bool can_lead = kind == CauseKind::stall || kind == CauseKind::thrust ||
                        kind == CauseKind::airspeed || kind == CauseKind::motor ||
                        kind == CauseKind::tuning;
  return can_lead && cause.is_severe && effect.delay_after(cause) > -max_head_start_s;
}

constexpr CauseDefinition definition{.kind = CauseKind::control,
                                     .tie_rank = 16,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .overturns_at_once = true,
                                     .is_effect_of = is_effect_of};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double lasting_s = 8;
  const std::optional<double> impact = assessment.outcome().impact;
  CauseBuilder builder(assessment, definition,
                       "A control surface or its servo did not do as it was told");
  if (assessment.flight.session.report.vehicle == autopilot::VehicleKind::helicopter) {
    builder.candidate.cause.summary = "The tail could not hold the heading";
    builder.add_rule(rules::attitude_spin, [&](const Excursion& each) {
      return crash::is_no_pirouette(each, assessment.outcome());
    });
  }
  builder.add_rule(rules::control_tracking, [&](const Excursion& each) {
    return each.peak > upset_error_deg || each.span.length() >= lasting_s ||
           (impact && each.span.end + settling_time_s > *impact);
  });
  if (!builder.has_signs())
    builder.candidate.cause.summary = "It was slow to follow its target attitude";
  builder.add_mild_rule(rules::control_tracking);
  builder.corroborate(rules::crash_impact);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::control_error};
constexpr const Rule* rule_list[] = {&rules::control_tracking};

}  // namespace

constinit const Subject subject{
    .name = "the control surfaces",
    .warns_of = CauseKind::control,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::control
