#include "analysis/subjects/thrust/thrust.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/drive/drive.hpp"
#include "analysis/subjects/height/witnesses.hpp"
#include "analysis/subjects/motors/steps.hpp"

namespace mavloom::analysis::subjects::thrust {
namespace {

constexpr double full_throttle_percent = 90;

std::optional<motors::Step> find_lift_step(motors::SteadySeconds before,
                                           motors::SteadySeconds after) {
  using motors::SteadySecond;
  // Climbing and speed need more thrust even of a healthy aircraft.
  constexpr double max_change_of_climb_m_s = 1.5;
  constexpr double max_change_of_tilt_deg = 10;
  const auto change = [&](const motors::Measure& measure) {
    return motors::mean_over(after, measure) - motors::mean_over(before, measure);
  };
  const double size =
      percent * change(&SteadySecond::lift) / motors::mean_over(before, &SteadySecond::lift);
  // No aircraft flies on after losing half its thrust, so there it stood on the ground before.
  if (size < motors::min_step_percent || size > percent ||
      change(&SteadySecond::climb_m_s) > max_change_of_climb_m_s ||
      change(&SteadySecond::tilt_deg) > max_change_of_tilt_deg) {
    return std::nullopt;
  }
  return motors::judge_step(before, after, size, &SteadySecond::lift);
}

// The signal is `value(throttle, climb)` while all motors work hard and the aircraft is under
// control, and otherwise 0: a lack of lift then has other reasons.
template <class Value>
void add_while_in_control(FlightSignals& flight, SignalKey key, double max_tilt_deg, Value value) {
  constexpr double max_distance_s = 1.1;  // This reaches samples that come at 1 Hz.
  constexpr double max_tracking_error_deg = 30;
  constexpr double min_pressure_climb_m_s = 1.5;
  const double middle = flight.session.motors.middle_us();
  NearestSample climb(flight.logged(signals::climb), max_distance_s);
  MovingMean pressure_before(flight.logged(signals::barometer_height));
  MovingMean pressure_after(pressure_before);
  NearestSample lowest(flight.points(signals::motor_lowest), max_distance_s);
  NearestSample tilt(flight.points(signals::attitude_tilt), max_distance_s);
  NearestSample error(flight.points(signals::attitude_error), max_distance_s);
  FlightSignal* signal =
      flight.derive(key, flight.session.find(signals::throttle), [&](const Reading& throttle) {
        const double rate = climb.at(throttle.time);
        if (!is_known(rate) || !is_known(throttle.value)) return unknown_value;
        if (throttle.value < full_throttle_percent / 2) return value(throttle.value, rate);
        // An estimate that sinks while the barometer climbs is itself what opens the throttle.
        const double time = throttle.time;
        const bool climbs =
            pressure_after.over({time, time + 1}) - pressure_before.over({time - 1, time}) >
            min_pressure_climb_m_s;
        const bool has_other_reason = climbs || lowest.at(throttle.time) < middle ||
                                      tilt.at(throttle.time) > max_tilt_deg ||
                                      error.at(throttle.time) > max_tracking_error_deg;
        return has_other_reason ? 0 : value(throttle.value, rate);
      });
  if (signal != nullptr) signal->inputs = flight.inputs({signals::climb});
}

void add_hover_throttle(FlightSignals& flight) {
  constexpr double window_s = 10;
  constexpr double max_climb_m_s = 0.5;
  constexpr double max_tilt_deg = 15;
  MovingMean throttle(flight.logged(signals::throttle));
  MovingMean climb(flight.logged(signals::climb));
  MovingMean tilt(flight.points(signals::tilt));
  FlightSignal* hover = flight.derive_slow(
      signals::hover_throttle, flight.session.find(signals::throttle), [&](const Reading& each) {
        const Span recent{each.time - window_s, each.time};
        const double rate = climb.over(recent);
        return rate > max_climb_m_s || tilt.over(recent) > max_tilt_deg
                   ? 0
                   : throttle.over(recent) + zero_if_known(rate);
      });
  if (hover != nullptr && hover->source->fields.size() > 1)
    hover->cannot_clear = "the throttle is only inferred from the motors' commands";
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  height::note_forced_landing(assessment, rules::thrust_loss, outcome);
}

void add_signals(FlightSignals& flight) {
  constexpr double max_level_tilt_deg = 15;
  constexpr double max_cruising_tilt_deg = 40;
  constexpr double min_climb_m_s = 0.5;
  flight.add_logged(signals::throttle);
  if (!flight.session.motors.commands.empty())
    motors::add_step_signal(flight, signals::thrust_step, find_lift_step);
  if (flight.session.find(signals::climb) == nullptr) return;
  add_hover_throttle(flight);
  add_while_in_control(flight, signals::thrust_sink, max_level_tilt_deg,
                       [](double throttle, double climb) {
                         return throttle >= full_throttle_percent ? std::max(-climb, 0.0) : 0;
                       });
  add_while_in_control(
      flight, signals::thrust_effort, max_cruising_tilt_deg,
      [](double throttle, double climb) { return climb < min_climb_m_s ? throttle : 0; });
}

bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_head_start_on_motor_s = 2;
  constexpr double max_head_start_on_battery_s = 3;
  const double delay = effect.delay_after(cause);
  return (cause.cause.kind == CauseKind::tuning && cause.is_severe && delay > 0) ||
         (cause.cause.kind == CauseKind::motor && delay > -max_head_start_on_motor_s) ||
         (cause.cause.kind == CauseKind::battery && delay > -max_head_start_on_battery_s);
}

constexpr CauseDefinition definition{.kind = CauseKind::thrust,
                                     .tie_rank = 60,
                                     .is_mimicked_by_landing = true,
                                     .is_effect_of = is_effect_of};

// A fall from a small height is over before any rule's hold time, even at full throttle.
void add_short_fall(const FlightSignals& flight, double accident, CauseBuilder& builder) {
  constexpr Limit briefly_at_full_throttle{.threshold = full_throttle_percent, .hold_s = 0.5};
  constexpr double max_time_before_accident_s = 1;
  const FlightSignal* effort = flight.find(signals::thrust_effort);
  if (effort == nullptr) return;
  for (const Excursion& each :
       find_excursions(effort->points, briefly_at_full_throttle, flight.period)) {
    if (each.span.begin > accident || each.span.end < accident - max_time_before_accident_s)
      continue;
    const std::string text =
        fmt::format("It fell, level, at full throttle from {:.1f} s", each.span.begin);
    builder.add(each.span, each.lead_s, each.is_confirmed,
                argument_for(rules::thrust_exhausted, text, quote(*effort, each)));
  }
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const FlightOutcome& outcome = assessment.outcome();
  CauseBuilder builder(assessment, definition, "All motors together gave too little thrust");
  // A VTOL's tlog has one throttle for both drives.
  const SessionData& session = assessment.flight.session;
  if (session.is_vtol() && session.recording.is_received &&
      session.find(signals::vtol_state) == nullptr) {
    if (!assessment.of(rules::drive_loss).excursions.empty()) return;
    builder.candidate.cause.summary =
        "The lifting motors, or the forward drive, gave too little thrust";
  }
  builder.add_rule(rules::thrust_loss);
  builder.add_rule(rules::thrust_exhausted);
  const bool ran_out = builder.has_signs();
  if (!ran_out && outcome.impact) add_short_fall(assessment.flight, *outcome.accident, builder);
  // A VTOL's wing carries less as it slows, which looks the same.
  session.is_vtol() ? builder.add_mild_rule(rules::thrust_step)
                    : builder.add_rule(rules::thrust_step);
  if (!ran_out && !outcome.accident)
    builder.add_objection("It held its height: picking up a load would look the same");
  builder.corroborate(rules::crash_impact);
  builder.corroborate(AlertTopic::thrust);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::throttle, &signals::thrust_sink,
                                                   &signals::thrust_effort, &signals::thrust_step,
                                                   &signals::hover_throttle};
constexpr const Rule* rule_list[] = {&rules::thrust_loss, &rules::thrust_exhausted,
                                     &rules::thrust_step, &rules::thrust_margin};

}  // namespace

constinit const Subject subject{
    .name = "the lifting thrust",
    .warns_of = CauseKind::thrust,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::thrust
