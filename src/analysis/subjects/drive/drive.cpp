#include "analysis/subjects/drive/drive.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::drive {
namespace {

double allowed_throttle(const FlightSignals& flight) {
  constexpr double lowest_usual_limit = 75;
  const double set = std::fmax(flight.session.parameter({"THR_MAX"}),
                               percent * flight.session.parameter({"FW_THR_MAX"}));
  return set > 0 ? set
                 : std::clamp(std::fmax(highest_of(flight.logged(signals::forward_throttle)), 0),
                              lowest_usual_limit, percent);
}

// A sound drive turns full throttle into height or speed. The speed that the plane held earlier
// without losing energy says what it can do.
class EffortMeter {
 public:
  explicit EffortMeter(const FlightSignals& flight)
      : flight_(flight),
        airspeeds_(airspeed::believed(flight)),
        before_(airspeeds_.empty() ? flight.logged(signals::ground_speed) : airspeeds_),
        after_(before_),
        climb_(flight.logged(signals::climb)),
        roll_(flight.logged(signals::roll), 1),
        allowed_(allowed_throttle(flight)) {}

  double operator()(const Reading& throttle) {
    constexpr double half_window_s = 2;
    constexpr double steady_m_s = 0.3;
    constexpr double share_of_held_speed = 0.75;
    constexpr double max_bank_deg = 60;
    // Over the ground a headwind looks like a lack of speed, so there it must also sink.
    constexpr double min_sink_m_s = 0.7;
    const double time = throttle.time;
    const double first = before_.over({time - half_window_s, time});
    const double second = after_.over({time, time + half_window_s});
    const double speed = (first + second) / 2;
    const double climb = climb_.over({time - half_window_s, time + half_window_s});
    const double energy_m_s = climb + speed * (second - first) / half_window_s / gravity_m_s2;
    if (!is_known(energy_m_s)) return unknown_value;
    if (energy_m_s > -steady_m_s && any_holds(flight_.period.airborne, time))
      held_speed_ = std::max(held_speed_, speed);
    const bool gains_nothing =
        airspeeds_.empty() ? climb < -min_sink_m_s : std::min(energy_m_s, climb) < steady_m_s;
    const bool lacks_thrust = gains_nothing && speed < share_of_held_speed * held_speed_ &&
                              !(std::abs(roll_.at(time)) > max_bank_deg);
    return lacks_thrust ? percent * throttle.value / allowed_ : zero_if_known(throttle.value);
  }

 private:
  const FlightSignals& flight_;
  Points airspeeds_;
  MovingMean before_;
  MovingMean after_;
  MovingMean climb_;
  NearestSample roll_;
  double allowed_;
  double held_speed_ = 0;
};

void add_transition_effort(FlightSignals& flight, const TimeSeries& throttles) {
  constexpr double usual_lowest_m_s = 10;
  constexpr double share_of_lowest = 0.7;
  const double set = airspeed::lowest_set(flight.session);
  const double too_slow = share_of_lowest * (set > 0 ? set : usual_lowest_m_s);
  MovingMean air(airspeed::believed(flight));
  MovingMean ground(flight.logged(signals::ground_speed));
  flight
      .derive_slow(signals::transition_effort, &throttles,
                   [&](const Reading& throttle) {
                     const Span around{throttle.time - 1, throttle.time + 1};
                     const double in_air = air.over(around);
                     // A tailwind adds to the ground speed, which only stands in for a sensor that
                     // reads too little.
                     const double speed = std::fmax(
                         in_air, ground.over(around) * (is_known(in_air) ? share_of_lowest : 1));
                     return speed < too_slow ? throttle.value : zero_if_known(speed);
                   })
      ->inputs = flight.inputs({signals::airspeed, signals::ground_speed});
}

void add_signals(FlightSignals& flight) {
  const FlightSignal* throttles = flight.add_logged(signals::forward_throttle);
  if (throttles == nullptr) return;
  flight.derive_slow(signals::drive_effort, throttles, EffortMeter(flight))->inputs =
      flight.inputs({signals::airspeed, signals::climb});
  if (flight.session.is_vtol()) add_transition_effort(flight, *throttles);
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  height::note_forced_landing(assessment, rules::drive_loss, outcome);
}

bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_head_start_s = 3;
  const CauseKind kind = cause.cause.kind;
  if (!cause.is_severe) return false;
  if (kind == CauseKind::airspeed || kind == CauseKind::battery)
    return effect.delay_after(cause) > -max_head_start_s;
  return (kind == CauseKind::stall || kind == CauseKind::control || kind == CauseKind::motor) &&
         effect.delay_after(cause) > 0;
}

constexpr CauseDefinition definition{.kind = CauseKind::thrust,
                                     .tie_rank = 13,
                                     .is_mimicked_by_landing = true,
                                     .is_effect_of = is_effect_of};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  CauseBuilder builder(assessment, definition, "The forward drive gave too little thrust");
  builder.candidate.cause.check =
      "Check the forward motor or engine, its propeller, and its ESC or fuel supply.";
  builder.add_rule(rules::drive_loss);
  builder.add_rule(rules::drive_transition);
  if (!builder.has_signs() && builder.add_reports(AlertTopic::transition)) {
    builder.candidate.cause.summary = "It gave up flying on its wing";
    builder.candidate.cause.confidence = Confidence::possible;
    builder.add_objection("A wrong airspeed or a control surface would have the same result");
  }
  builder.corroborate(AlertTopic::transition);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::forward_throttle, &signals::drive_effort, &signals::transition_effort};
constexpr const Rule* rule_list[] = {&rules::drive_loss, &rules::drive_transition};

}  // namespace

constinit const Subject subject{
    .name = "the forward drive",
    .warns_of = CauseKind::thrust,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::drive
