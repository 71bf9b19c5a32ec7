#include "analysis/subjects/ending/ending.hpp"

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/height/witnesses.hpp"
#include "analysis/subjects/power/power.hpp"

namespace mavloom::analysis::subjects::ending {
namespace {

// A plane that has come down on higher ground is not flying: it is far too slow, and does not sink.
bool has_stopped(const FlightSignals& flight) {
  constexpr double last_moments_s = 1.5;
  constexpr double share_of_top_speed = 0.3;
  constexpr double max_sink_m_s = 0.5;
  const Span last{flight.period.watched.end - last_moments_s, flight.period.watched.end};
  const Points airspeeds = airspeed::believed(flight);
  const Points speeds = airspeeds.empty() ? flight.logged(signals::ground_speed) : airspeeds;
  return flight.regimes.is_in(Regime::cruise, last.end) &&
         !(std::abs(mean_in(flight.logged(signals::climb), last)) > max_sink_m_s) &&
         mean_in(speeds, last) <
             share_of_top_speed * highest_of(within(speeds, flight.period.aloft()));
}

void add_signals(FlightSignals& flight) {
  const ArmedPeriod& period = flight.period;
  std::optional<double> end_in_air;
  if (!period.end_is_seen && is_airborne_at_end(period) && !has_stopped(flight))
    end_in_air = period.watched.end;
  const bool ends_high = height::above_ground(flight, period.watched.end) > 2 * max_ground_height_m;
  for (FlightSignal* mark : {add_height_mark(flight, signals::end_height, end_in_air),
                             add_height_mark(flight, signals::reboot_height,
                                             flight.session.reboot ? end_in_air : std::nullopt)}) {
    if (mark != nullptr && ends_high && is_airborne_at_end(period))
      mark->cannot_clear = "it was last seen high in the air";
  }
}

// The last excursion of a signal, if it began in flight and lasts until the records end.
std::optional<Excursion> find_final_excursion(const FlightSignals& flight, SignalKey key,
                                              const Limit& limit) {
  constexpr double max_time_before_end_s = 2.5;
  const std::vector<Excursion> all = find_excursions(flight.points(key), limit, flight.period);
  if (all.empty() || !all.back().follows_good) return std::nullopt;
  if (all.back().span.end < flight.period.watched.end - max_time_before_end_s) return std::nullopt;
  return all.back();
}

// It hits the ground within a few seconds, if it has not already.
bool is_about_to_hit(const FlightSignals& flight) {
  constexpr double max_time_to_ground_s = 3;
  const double end = flight.period.watched.end;
  const double sink = std::fmax(-mean_in(flight.logged(signals::climb), {end - 1, end}), 0);
  return height::above_ground(flight, end) < max_ground_height_m + sink * max_time_to_ground_s;
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  const FlightSignals& flight = assessment.flight;
  if (flight.period.end_is_seen) return;
  const bool has_gone_wrong = outcome.accident && *outcome.accident < flight.period.watched.end;
  outcome.log_stops = assessment.is_triggered(rules::log_ends_airborne) && !has_gone_wrong;
  if (flight.session.recording.goes_on_elsewhere) {
    outcome.ends_in_crash = false;
    if (!has_gone_wrong) outcome.accident.reset();
  } else if (has_gone_wrong && is_about_to_hit(flight)) {
    outcome.ends_in_crash = true;
  }
}

constexpr CauseDefinition definition{
    .kind = CauseKind::logging, .tie_rank = 20, .counts_aftermath = true};

// A recording that was only stopped looks the same, so this accuses nothing.
void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  if (explain(assessment) != Explanation::unknown) return;
  CauseBuilder builder(
      assessment, definition,
      "The recording stops in the air: it was ended, or the link or the power failed");
  builder.add_mild_rule(rules::log_ends_airborne);
  builder.candidate.rests_on_ending = true;
  builder.candidate.cause.check = "Analyse the on-board log, which shows how the flight went on.";
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::end_height, &signals::reboot_height};
constexpr const Rule* rule_list[] = {&rules::log_reboot, &rules::log_ends_airborne};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

Explanation explain(const Assessment& assessment) {
  constexpr double min_recording_after_s = 3;
  const SessionData& session = assessment.flight.session;
  const Recording& recording = session.recording;
  const double end = assessment.flight.period.watched.end;
  if (!assessment.is_triggered(rules::log_ends_airborne) ||
      assessment.outcome().is_aftermath({end, end}))
    return Explanation::not_needed;
  if (recording.goes_on_elsewhere) return Explanation::recording_stopped;
  if (session.reboot) return Explanation::reboot;
  if (!recording.is_received || session.joined_end || !find_final_voltage_drops(assessment).empty())
    return Explanation::power;
  if (recording.continues_for_s >= min_recording_after_s) return Explanation::link;
  return recording.has_other_senders ? Explanation::recording_stopped : Explanation::unknown;
}

std::vector<FinalVoltageDrop> find_final_voltage_drops(const Assessment& assessment) {
  constexpr double lasting_s = 2;
  constexpr Limit collapse_percent{.threshold = 10};
  constexpr double max_collapse_duration_s = 10;
  const FlightSignals& flight = assessment.flight;
  std::vector<FinalVoltageDrop> drops;

  const Limit low_supply{.threshold = assessment.of(rules::supply_low).threshold(),
                         .is_lower = true};
  if (const auto supply = find_final_excursion(flight, signals::supply, low_supply)) {
    const bool is_slight =
        supply->peak > median_of(flight.points(signals::supply)) - power::clear_drop_v;
    if (!is_slight || supply->span.length() >= lasting_s)
      drops.push_back({&rules::supply_low, "board's", *supply});
  }
  const auto sag = find_final_excursion(flight, signals::battery_sag, collapse_percent);
  if (sag && sag->span.begin >= flight.period.watched.end - max_collapse_duration_s)
    drops.push_back({&rules::battery_sag, "battery's", *sag});
  return drops;
}

bool is_airborne_at_end(const ArmedPeriod& period) {
  constexpr double max_time_since_airborne_s = 1.5;
  return !period.airborne.empty() &&
         period.airborne.back().end >= period.watched.end - max_time_since_airborne_s;
}

FlightSignal* add_height_mark(FlightSignals& flight, SignalKey key, std::optional<double> time) {
  constexpr double max_age_s = 5;
  const Points heights = flight.logged(signals::height);
  std::size_t marked = heights.size();
  if (time) {
    const Span recent{*time - max_age_s, *time};
    if (const auto last = last_where(within(heights, recent), is_known))
      marked = count_before(heights, recent.begin) + last->index;
  }
  return flight.derive(key, flight.session.find(signals::height), [&](const Reading& each) {
    return each.index == marked ? height::above_ground(flight, each.time)
                                : zero_if_known(each.value);
  });
}

}  // namespace mavloom::analysis::subjects::ending
