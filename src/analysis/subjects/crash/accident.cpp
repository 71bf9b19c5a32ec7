#include "analysis/subjects/crash/accident.hpp"

#include <algorithm>

#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// An aircraft that stays more level than this while its target leans away is not upset.
constexpr double min_tilt_deg = 20;

bool has_leant(const FlightSignals& flight, Span span) {
  return highest_of(within(flight.points(signals::tilt), span)) > min_tilt_deg;
}

// Every sample counts here, since an oscillation may never stay past a threshold for its hold time.
std::vector<Span> find_upsets(const Assessment& assessment, std::vector<Span> all) {
  const FlightSignals& flight = assessment.flight;
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset}) {
    const Limit limit{assessment.of(*rule).threshold()};
    for (const Excursion& each :
         find_excursions(assessment.of(*rule).judged, limit, flight.period)) {
      const auto leant = first_where(within(flight.points(signals::tilt), each.span),
                                     [](double tilt) { return tilt > min_tilt_deg; });
      if (leant) all.push_back({leant->time, each.span.end});
    }
  }
  for (const Rule* rule : {&rules::crash_overturned, &rules::attitude_spin}) {
    for (const Excursion& each : assessment.of(*rule).excursions) all.push_back(each.span);
  }
  std::ranges::sort(all, {}, &Span::begin);
  std::vector<Span> upsets;
  for (const Span& span : all) append_merged(upsets, span, settling_time_s);
  return upsets;
}

// The estimate goes on falling for seconds after a blow that clipped the accelerometers, so the
// blow tells the time of an impact better than the height does.
std::optional<double> find_blow_in_fall(const FlightSignals& flight, double from,
                                        double min_sink_m_s) {
  constexpr double min_blow_m_s2 = 5 * gravity_m_s2;
  constexpr double just_before_s = 0.2;
  NearestSample climb(flight.logged(signals::climb), 1);
  const Points lifts =
      within(flight.logged(signals::lift), {from - 2 * just_before_s, flight.period.aloft().end});
  for (std::size_t i = 0; i < lifts.size(); ++i) {
    if (std::abs(lifts.value(i)) > min_blow_m_s2 &&
        -climb.at(lifts.time(i) - just_before_s) > min_sink_m_s)
      return lifts.time(i);
  }
  return std::nullopt;
}

std::optional<double> find_impact(const Assessment& assessment) {
  const FlightSignals& flight = assessment.flight;
  const RuleEvaluation& impact = assessment.of(rules::crash_impact);
  const double landing = flight.period.end_of_flight();
  if (!impact.excursions.empty())
    return find_blow_in_fall(flight, landing - settling_time_s, impact.threshold())
        .value_or(landing);
  // An estimate that is reset after the blow hides the touchdown.
  return find_blow_in_fall(flight, landing - 2 * settling_time_s, 2 * impact.threshold());
}

// An autopilot also reports a steep bank, or a crash that it only suspects, and flies on.
std::optional<double> find_reported_accident(const FlightSignals& flight,
                                             const FlightOutcome& outcome) {
  constexpr double report_delay_s = 3;
  for (const Alert* alert : flight.alerts_about(AlertTopic::crash)) {
    const double time = alert->time();
    if (alert->gravity == Gravity::failsafe) return time;
    if (time + max_delay_of_effect_s >= flight.period.end_of_flight())
      return time - (any_holds(outcome.upsets, time) ? 0 : report_delay_s);
  }
  return std::nullopt;
}

// Hard flying is full of brief upsets. Where the log ends in the air, one is an accident only if it
// is still going on, and has gone far or on for long.
bool is_past_recovery(const FlightSignals& flight, Span upset) {
  constexpr double lasting_s = 1.5;
  const double end = flight.period.watched.end;
  const Span last{end - lasting_s, end};
  if (upset.end < last.begin) return false;
  if (flight.regimes.is_in(Regime::cruise, upset.begin)) return true;
  const Points errors = within(flight.points(signals::attitude_error), last);
  return highest_of(within(flight.points(signals::attitude_tilt), last)) > on_its_side_deg ||
         lowest_of(errors) > *rules::attitude_tracking.threshold ||
         lowest_of(within(flight.points(signals::spin), last)) > *rules::attitude_spin.threshold;
}

}  // namespace

// The accident begins at the earliest of the impact, an end in the air, the autopilot's crash
// report and the upset that led up to the end of the flight.
void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  constexpr double max_tip_over_height_m = 1.5;
  const FlightSignals& flight = assessment.flight;
  const ArmedPeriod& period = flight.period;
  if (period.airborne.empty()) return;
  const auto has_excursion = [&](const Rule* rule) {
    return std::ranges::any_of(assessment.of(*rule).excursions,
                               [&](const Excursion& each) { return has_leant(flight, each.span); });
  };
  // One stray sample is no loss of control. The upsets that a plane's subjects found have lasted.
  const bool is_real = !outcome.upsets.empty() || has_excursion(&rules::attitude_tracking) ||
                       has_excursion(&rules::attitude_upset) ||
                       has_excursion(&rules::crash_overturned) ||
                       !assessment.of(rules::attitude_spin).excursions.empty();
  outcome.upsets = find_upsets(assessment, std::move(outcome.upsets));
  outcome.impact = find_impact(assessment);

  std::optional<double>& accident = outcome.accident;
  accident = outcome.impact;
  if (const auto reported = find_reported_accident(flight, outcome))
    accident = std::min(accident.value_or(forever), *reported);
  const bool only_stops = !accident && assessment.is_triggered(rules::log_ends_airborne);
  if (!accident && (only_stops || assessment.is_triggered(rules::crash_disarm)))
    accident = period.watched.end;

  const double end = std::min(accident.value_or(forever), period.end_of_flight());
  const auto last = std::ranges::find_if(outcome.upsets, [&](const Span& upset) {
    return only_stops ? is_past_recovery(flight, upset) : upset.end + 2 * settling_time_s >= end;
  });
  if (last != outcome.upsets.end() && (accident || is_real))
    accident = std::min(accident.value_or(forever), last->begin);
  if (accident && !outcome.impact)
    outcome.impact =
        find_blow_in_fall(flight, *accident, assessment.of(rules::crash_impact).threshold());
  outcome.is_tip_over = accident && !outcome.impact &&
                        height::most_above_ground(flight, *accident) < max_tip_over_height_m;
  outcome.has_recovered = is_real && !accident && !outcome.upsets.empty();
}

}  // namespace mavloom::analysis::subjects::crash
