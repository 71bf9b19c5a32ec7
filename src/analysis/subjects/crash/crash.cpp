#include "analysis/subjects/crash/crash.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/crash/departure.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// An impact is a descent that was still fast with no room left to brake.
void add_impact_speed(FlightSignals& flight) {
  constexpr double braking_time_s = 0.6;
  constexpr double max_lookback_s = 3;
  constexpr double after_touchdown_s = 0.5;
  constexpr double max_plane_sink_m_s = 3.5;  // Undercarriages are built for 3 m/s.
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
  if (speed == nullptr) return;
  speed->inputs = flight.inputs({signals::height});
  const Span watched = flight.period.watched;
  const bool was_seen_to_land =
      flight.period.touchdown && !has_dropout(flight.logged(signals::height), watched);
  if (!was_seen_to_land &&
      -lowest_of(within(flight.logged(signals::climb), watched)) > *rules::crash_impact.threshold)
    speed->cannot_clear =
        "it came down fast, and the heights do not show when it reached the ground";
  if (flight.session.has_wings() && flight.regimes.is_in(Regime::cruise, touchdown))
    speed->limit = max_plane_sink_m_s;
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
std::optional<double> find_blow_in_fall(const Assessment& assessment, double from) {
  constexpr double min_blow_m_s2 = 5 * gravity_m_s2;
  constexpr double just_before_s = 0.2;
  const FlightSignals& flight = assessment.flight;
  NearestSample climb(flight.logged(signals::climb), 1);
  const Points lifts =
      within(flight.logged(signals::lift), {from - 2 * just_before_s, flight.period.aloft().end});
  for (std::size_t i = 0; i < lifts.size(); ++i) {
    if (std::abs(lifts.value(i)) > min_blow_m_s2 &&
        -climb.at(lifts.time(i) - just_before_s) > assessment.of(rules::crash_impact).threshold())
      return lifts.time(i);
  }
  return std::nullopt;
}

// The accident begins at the earliest of the impact, an end in the air, the autopilot's crash
// report and the upset that led up to the end of the flight.
void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  constexpr double crash_report_delay_s = 3;
  constexpr double max_tip_over_height_m = 1.5;
  const ArmedPeriod& period = assessment.flight.period;
  const auto has_excursion = [&](const Rule* rule) {
    return std::ranges::any_of(assessment.of(*rule).excursions, [&](const Excursion& each) {
      return has_leant(assessment.flight, each.span);
    });
  };
  // One stray sample is no loss of control. The upsets that a plane's subjects found have lasted.
  const bool is_real = !outcome.upsets.empty() || has_excursion(&rules::attitude_tracking) ||
                       has_excursion(&rules::attitude_upset) ||
                       has_excursion(&rules::crash_overturned) ||
                       !assessment.of(rules::attitude_spin).excursions.empty();
  outcome.upsets = find_upsets(assessment, std::move(outcome.upsets));
  if (!assessment.of(rules::crash_impact).excursions.empty())
    outcome.impact = find_blow_in_fall(assessment, *period.touchdown - settling_time_s)
                         .value_or(*period.touchdown);

  std::optional<double>& accident = outcome.accident;
  accident = outcome.impact;
  if (!accident && (assessment.is_triggered(rules::crash_disarm) ||
                    assessment.is_triggered(rules::log_ends_airborne)))
    accident = period.watched.end;
  if (const auto reports = assessment.flight.alerts_about(AlertTopic::crash);
      !reports.empty() && !period.airborne.empty()) {
    const double reported = reports.front()->time();
    const bool follows_upset = any_holds(outcome.upsets, reported);
    accident =
        std::min(accident.value_or(forever), reported - (follows_upset ? 0 : crash_report_delay_s));
  }

  const double end = std::min(accident.value_or(forever), period.end_of_flight());
  const auto last = std::ranges::find_if(
      outcome.upsets, [&](const Span& upset) { return upset.end + 2 * settling_time_s >= end; });
  if (last != outcome.upsets.end() && (accident || is_real))
    accident = std::min(accident.value_or(forever), last->begin);
  if (accident && !outcome.impact) outcome.impact = find_blow_in_fall(assessment, *accident);
  outcome.is_tip_over =
      accident && !outcome.impact &&
      height::most_above_ground(assessment.flight, *accident) < max_tip_over_height_m;
  outcome.has_recovered = is_real && !accident && !outcome.upsets.empty();
}

constexpr CauseDefinition definition{.kind = CauseKind::unknown, .counts_aftermath = true};

constexpr std::string_view tip_over_summary =
    "It tipped over at the ground, and the log does not show why";

bool is_explained(double time, const FlightOutcome& outcome,
                  std::span<const Candidate> candidates) {
  return std::ranges::any_of(candidates, [&](const Candidate& each) {
    return each.is_severe && can_explain(each, time, outcome);
  });
}

// Says what the first moments of the upset show, although they name no part that failed.
void describe_departure(const FlightSignals& flight, CauseBuilder& builder) {
  const std::optional<Departure> departure =
      flight.session.can_hover() ? find_departure(flight, builder.onset()) : std::nullopt;
  if (!departure || departure->push == Push::unbidden) return;
  const auto [summary, sign] = [&]() -> std::pair<std::string_view, std::string_view> {
    switch (departure->push) {
      case Push::collision:
        return {"It struck something", "with a blow"};
      case Push::commanded:
        return {"Its motors were told to turn it over, by the pilot or on a wrong estimate",
                "as its commands asked"};
      case Push::throttle_cut:
        return {"Its throttle was closed in the air", "with its motors idling"};
      default:
        return {tip_over_summary, "at the ground"};
    }
  }();
  builder.candidate.cause.summary = summary;
  builder.candidate.cause.supporting.push_back(
      {fmt::format("It began to turn at {:.1f} s, {}", departure->onset, sign), "",
       departure->evidence});
}

// Pilots lean far on purpose, and recover. That is only a warning unless it went over, or for long.
bool is_only_hard_flying(const Assessment& assessment) {
  constexpr double on_its_side_deg = 90;
  const auto goes_over = [](const Excursion& each) { return each.peak > on_its_side_deg; };
  return !assessment.outcome().accident &&
         std::ranges::none_of(assessment.of(rules::attitude_upset).excursions, goes_over) &&
         !assessment.is_triggered(rules::crash_overturned) &&
         !assessment.is_triggered(rules::attitude_spin);
}

// Adds a loss of control that nothing before it accounts for.
void find_unexplained(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const FlightOutcome& outcome = assessment.outcome();
  const ArmedPeriod& period = assessment.flight.period;
  constexpr double min_fall_s = 0.3;
  if (period.airborne.empty() ||
      (outcome.accident && is_explained(*outcome.accident, outcome, candidates)))
    return;
  CauseBuilder builder(assessment, definition, "Control was lost, and the log does not show why");
  for (const Rule* rule : {&rules::attitude_tracking, &rules::attitude_upset, &rules::attitude_spin,
                           &rules::crash_check, &rules::crash_overturned, &rules::crash_impact,
                           &rules::crash_disarm}) {
    builder.add_rule(*rule, [&](const Excursion& each) {
      const bool is_of_accident =
          !outcome.accident || outcome.log_stops || each.span.end >= *outcome.accident;
      return is_of_accident && !is_explained(each.span.begin, outcome, candidates);
    });
  }
  builder.add_reports(AlertTopic::crash);
  if (!builder.has_signs()) return;

  Cause& cause = builder.candidate.cause;
  if (outcome.upsets.empty() ||
      (outcome.impact && *outcome.accident > *outcome.impact - min_fall_s))
    cause.summary = "It came down hard, and the log does not show why";
  if (assessment.is_triggered(rules::crash_disarm)) cause.summary = "It was disarmed in the air";
  cause.onset =
      std::min(cause.onset, std::max(outcome.accident.value_or(forever), period.aloft().begin));
  if (outcome.is_tip_over && !outcome.upsets.empty()) cause.summary = tip_over_summary;
  if (is_only_hard_flying(assessment)) {
    cause.summary = "It leant far, or strayed from its target attitude, and recovered";
    builder.candidate.is_severe = false;
  } else if (any_holds(outcome.upsets, cause.onset) &&
             cause.onset < outcome.impact.value_or(forever) - min_fall_s) {
    describe_departure(assessment.flight, builder);
  }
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
