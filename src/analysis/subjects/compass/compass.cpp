#include "analysis/subjects/compass/compass.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/engine/staleness.hpp"
#include "analysis/subjects/attitude/attitude.hpp"

namespace mavloom::analysis::subjects::compass {
namespace {

// From this ratio on, the estimator is no longer at ease with the compass.
constexpr double noticed_ratio = 0.3;

// A smaller change of the field's strength tells nothing.
constexpr double min_change_percent = 15;

double field_at_rest(const FlightSignals& flight, const Points& fields) {
  constexpr double before_start_s = 5;
  constexpr double after_start_s = 2;
  const double start = flight.period.watched.begin;
  const double before = median_of(within(fields, {start - before_start_s, start}));
  return is_known(before) ? before : median_of(within(fields, {start, start + after_start_s}));
}

auto change_from(double at_rest) {
  return [at_rest](const Reading& each) { return percent * std::abs(each.value / at_rest - 1); };
}

// PX4 gives no ratio for a compass that it has stopped using.
void add_unused(FlightSignals& flight) {
  const double takeoff = flight.period.aloft().begin;
  if (!flight.session.is_px4()) return;
  bool was_used = false;
  flight.derive(signals::compass_unused, flight.session.find(signals::compass_ratio),
                [&](const Reading& ratio) {
                  was_used = was_used || (is_known(ratio.value) && ratio.time > takeoff);
                  return was_used && !is_known(ratio.value) ? 1.0 : 0.0;
                });
}

void add_signals(FlightSignals& flight) {
  constexpr double noticeable_tilt_deg = 5;
  const SessionData& session = flight.session;
  FlightSignal* field = flight.add_logged(signals::compass_field);
  FlightSignal* change =
      flight.derive(signals::compass_change, field,
                    change_from(field_at_rest(flight, session.points(signals::compass_field))));
  FlightSignal* age = add_staleness(flight, signals::compass_age, field,
                                    {flight.points(signals::tilt), noticeable_tilt_deg});
  const bool is_unused = session.parameter({"COMPASS_USE", "SYS_HAS_MAG"}) == 0 &&
                         (field == nullptr || field->source->origin.sensor == 0);
  for (FlightSignal* signal : {field, change, age, flight.add_logged(signals::compass_unhealthy)}) {
    if (signal != nullptr && is_unused) signal->inapplicable = "no compass is used";
  }
  add_unused(flight);
  if (FlightSignal* standby =
          flight.add_worst_standby(signals::compass_standby, signals::compass_field, range_of))
    standby->points =
        transformed(standby->points, change_from(field_at_rest(flight, standby->points)));
}

constexpr CauseDefinition definition{.kind = CauseKind::compass,
                                     .tie_rank = 90,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .can_overturn = false};

// The Earth's field is equally strong whichever way a compass points. Steel in the ground changes
// the field at rest, but only a fault on board makes it swing in the air. By a third, at which
// ArduPilot's LogAnalyzer fails a compass, the heading is tens of degrees out.
void add_swing(const FlightSignals& flight, CauseBuilder& builder) {
  constexpr double clear_of_ground_m = 2;
  constexpr double outlying_share = 0.05;
  constexpr double max_swing_percent = 35;
  constexpr double raised_ratio = 0.5;
  const FlightSignal* field = flight.find(signals::compass_field);
  if (field == nullptr || !field->inapplicable.empty()) return;
  NearestSample height(flight.logged(signals::height), 1);
  NearestSample ratio(flight.points(signals::compass_ratio), 0.5);
  const Points points = within(field->points, flight.period.aloft());
  std::vector<std::size_t> aloft;
  std::optional<double> doubted;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Reading each = reading_at(points, i);
    if (!is_known(each.value) ||
        !(height.at(each.time) > flight.period.ground_level_m + clear_of_ground_m))
      continue;
    if (!builder.counts({each.time, each.time})) break;
    aloft.push_back(i);
    if (!doubted && ratio.at(each.time) > raised_ratio) doubted = each.time;
  }
  if (!doubted) return;
  std::ranges::stable_sort(aloft, {}, [&](std::size_t i) { return points.value(i); });
  const auto outliers =
      static_cast<std::size_t>(outlying_share * static_cast<double>(aloft.size()));
  const Point weak = points[aloft[outliers]];
  const Point strong = points[aloft[aloft.size() - 1 - outliers]];
  const double usual = points.value(aloft[aloft.size() / 2]);
  if (!(percent * (strong.value - weak.value) / usual > max_swing_percent)) return;
  std::vector<Evidence> evidence = field->source->quote(weak);
  for (Evidence& more : field->source->quote(strong)) evidence.push_back(std::move(more));
  builder.add(
      {*doubted, flight.period.aloft().end}, 0, false,
      {fmt::format(
           "In the air the field swung between {:.0f} and {:.0f} mG, and the estimator doubted it",
           weak.value, strong.value),
       "", std::move(evidence)});
  builder.candidate.cause.confidence = Confidence::possible;
  builder.candidate.is_harmless = true;
  builder.add_objection("The estimator went on using it");
}

// The estimator's doubt and a changed field each have other explanations. Together they have few.
std::optional<Excursion> find_doubt_of_changed_field(const FlightSignals& flight,
                                                     const CauseBuilder& builder) {
  constexpr Limit raised_ratio{.threshold = 0.5, .hold_s = 2};
  for (const Excursion& raised :
       find_excursions(flight.points(signals::compass_ratio), raised_ratio, flight.period)) {
    const double change = median_of(within(flight.points(signals::compass_change), raised.span));
    if (change > min_change_percent && builder.counts(raised.span)) return raised;
  }
  return std::nullopt;
}

// PX4 also leaves out a sound compass for a while, until a change of speed shows it the heading.
bool is_dropped_for_fault(const FlightSignals& flight, Span unused) {
  constexpr double min_duration_s = 10;
  constexpr double min_change_of_speed_m_s = 2;
  const double change = median_of(within(flight.points(signals::compass_change), unused));
  if (is_known(change)) return change > min_change_percent;
  const bool could_settle =
      range_of(within(flight.logged(signals::ground_speed), unused)) > min_change_of_speed_m_s;
  return could_settle && unused.length() >= min_duration_s &&
         unused.end >= flight.period.end_of_flight();
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_change_percent = 7;
  constexpr double max_lapse_s = 3;
  const FlightSignals& flight = assessment.flight;
  CauseBuilder builder(assessment, definition, "The compass was disturbed");
  add_stale_sign(assessment, rules::compass_stale, builder);
  builder.add_rule(rules::compass_health, began_in_flight);
  if (builder.has_signs()) builder.candidate.cause.summary = "The compass failed";
  builder.add_reports(AlertTopic::compass);
  builder.add_rule(rules::compass_unused,
                   [&](const Excursion& each) { return is_dropped_for_fault(flight, each.span); });
  const bool was_given_up = builder.has_signs();
  builder.add_rule(rules::estimator_compass);

  const auto is_noticed = [&](const Excursion& each) {
    return !(highest_around(flight, signals::compass_ratio, each.span) < noticed_ratio);
  };
  const std::optional<Excursion> doubt = find_doubt_of_changed_field(flight, builder);
  const auto comes_first = [&](const Excursion& each) {
    return is_noticed(each) && builder.counts(each.span);
  };
  const bool shows_in_field =
      doubt ||
      std::ranges::any_of(assessment.of(rules::compass_interference).excursions, comes_first);
  builder.candidate.is_indirect = builder.has_signs() && !was_given_up && !shows_in_field;
  builder.add_mild_rule(rules::compass_interference, is_noticed);
  if (doubt && !builder.candidate.is_severe) {
    const std::string text =
        fmt::format("From {:.1f} s the compass ratio rose to {:.2f}, with a changed field",
                    doubt->span.begin, doubt->peak);
    builder.add_sign(doubt->span, doubt->lead_s, false,
                     argument_for(rules::estimator_warning, text,
                                  quote(*flight.find(signals::compass_ratio), *doubt)));
  }
  if (!builder.candidate.is_severe) add_swing(flight, builder);
  if (!builder.has_signs()) return;

  if (builder.candidate.is_indirect) builder.add_objection("The field's strength does not show it");
  builder.backdate(signals::compass_ratio, noticed_ratio, max_lapse_s);
  builder.backdate(signals::compass_change, first_change_percent, max_lapse_s);
  builder.corroborate(rules::compass_field_high);
  builder.corroborate(rules::compass_field_low);
  builder.corroborate(AlertTopic::compass);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::compass_field, &signals::compass_change, &signals::compass_unhealthy,
    &signals::compass_age,   &signals::compass_unused, &signals::compass_standby};
constexpr const Rule* rule_list[] = {&rules::compass_interference, &rules::compass_field_high,
                                     &rules::compass_field_low,    &rules::compass_health,
                                     &rules::compass_stale,        &rules::compass_unused,
                                     &rules::compass_standby};

}  // namespace

constinit const Subject subject{
    .name = "the compass",
    .warns_of = CauseKind::compass,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::compass
