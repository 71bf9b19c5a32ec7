#include "analysis/subjects/barometer/barometer.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/engine/staleness.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::barometer {
namespace {

void add_standby(FlightSignals& flight) {
  const Points in_use = flight.logged(signals::barometer_height);
  double worst = -1;
  for (const int instance : flight.session.instances_of(signals::barometer_height)) {
    if (instance == 0) continue;
    const TimeSeries* standby = flight.session.find({signals::barometer_height, instance});
    NearestSample other(in_use, 1);
    double offset = unknown_value;
    const TimeSeries apart{transformed(within(standby->points, flight.window),
                                       [&](const Reading& each) {
                                         const double difference = each.value - other.at(each.time);
                                         if (!is_known(offset)) offset = difference;
                                         return std::abs(difference - offset);
                                       }),
                           standby->source};
    if (!(highest_of(apart.points) > worst)) continue;
    worst = highest_of(apart.points);
    flight.add(signals::barometer_standby, &apart)->inputs =
        flight.inputs({signals::barometer_height});
  }
}

void add_signals(FlightSignals& flight) {
  constexpr double noticeable_change_m = 1;
  constexpr double max_gap_s = 3;
  add_staleness(flight, signals::barometer_age, flight.add_logged(signals::barometer_height),
                {integrated(flight.logged(signals::climb), max_gap_s), noticeable_change_m});
  flight.add_logged(signals::barometer_unhealthy);
  height::add_disagreements(flight);
  add_standby(flight);
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  // It sinks to the ground while the estimate says that it is still up.
  const FlightSignals& flight = assessment.flight;
  const double end = flight.period.aloft().end;
  if (mean_in(flight.logged(signals::height), {end - 1, end}) >
      flight.period.ground_level_m + 2 * max_ground_height_m)
    height::note_forced_landing(assessment, rules::barometer_error, outcome);
}

constexpr CauseDefinition definition{.kind = CauseKind::barometer,
                                     .tie_rank = 75,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .can_overturn = false};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_error_m = 1.5;
  constexpr double max_lapse_s = 1;
  const FlightSignals& flight = assessment.flight;
  const double threshold = assessment.of(rules::barometer_error).threshold();
  CauseBuilder builder(assessment, definition, "The barometer gave a wrong height");
  const bool was_wrong = builder.add_rule(rules::barometer_error, [&](const Excursion& each) {
    const double worst = flight.points(signals::barometer_error).time(each.worst);
    const bool was_followed = height::estimate_apart_from_gps(flight, worst) > threshold / 2;
    return was_followed || each.peak > 2 * threshold;
  });
  add_stale_sign(assessment, rules::barometer_stale, builder);
  builder.add_rule(rules::barometer_health, began_in_flight);
  builder.add_reports(AlertTopic::barometer);
  if (builder.has_signs() && !was_wrong) builder.candidate.cause.summary = "The barometer failed";
  builder.add_mild_rule(rules::barometer_error);
  builder.backdate(signals::barometer_error, first_error_m, max_lapse_s);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::barometer_height, &signals::barometer_unhealthy, &signals::barometer_age,
    &signals::barometer_error, &signals::barometer_standby};
constexpr const Rule* rule_list[] = {&rules::barometer_error, &rules::barometer_stale,
                                     &rules::barometer_health, &rules::barometer_standby};

}  // namespace

constinit const Subject subject{
    .name = "the barometer",
    .warns_of = CauseKind::barometer,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::barometer
