#include "analysis/subjects/estimator/estimator.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/gps/gps.hpp"

namespace mavloom::analysis::subjects::estimator {
namespace {

// Adds the ratio that has `rank` at each record of `basis`, counting from 0 for the highest.
FlightSignal* add_ranked_ratio(FlightSignals& flight, SignalKey key, const TimeSeries* basis,
                               std::initializer_list<SignalKey> ratios, std::size_t rank) {
  constexpr double max_distance_s = 1e-3;
  std::vector<NearestSample> samplers;
  for (const SignalKey ratio : ratios) samplers.emplace_back(flight.logged(ratio), max_distance_s);
  std::vector<double> values;
  FlightSignal* signal = flight.derive(key, basis, [&](const Reading& record) {
    values.clear();
    for (NearestSample& sampler : samplers) {
      if (const double value = sampler.at(record.time); is_known(value)) values.push_back(value);
    }
    std::ranges::sort(values, std::greater());
    return rank < values.size() ? values[rank] : unknown_value;
  });
  if (signal != nullptr) signal->inputs = flight.inputs(ratios);
  return signal;
}

void add_signals(FlightSignals& flight) {
  flight.add_worst_standby(signals::standby_ratio, signals::lane_ratio, highest_of);
  using signals::compass_ratio, signals::height_ratio, signals::position_ratio,
      signals::velocity_ratio;
  // The last of these that the log has gives its records to the computed signals.
  const TimeSeries* basis = nullptr;
  for (const SignalDefinition* ratio :
       {&height_ratio, &position_ratio, &velocity_ratio, &compass_ratio}) {
    if (const FlightSignal* added = flight.add_logged(*ratio)) basis = added;
  }
  add_ranked_ratio(flight, signals::worst_ratio, basis,
                   {velocity_ratio, position_ratio, height_ratio, compass_ratio}, 0);
  FlightSignal* second = add_ranked_ratio(flight, signals::second_ratio, basis,
                                          {velocity_ratio, position_ratio, compass_ratio}, 1);
  if (const double limit = flight.session.parameter({"FS_EKF_THRESH"});
      second != nullptr && limit > 0) {
    second->limit = limit;
    second->limit_source = "logged FS_EKF_THRESH";
  }
}

constexpr CauseDefinition definition{.kind = CauseKind::estimator,
                                     .tie_rank = 110,
                                     .is_mimicked_by_landing = true,
                                     .is_effect_of = is_estimator_effect_of};

// A rejected compass is left to the compass's subject.
void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double min_time_steered_s = 8;
  CauseBuilder builder(assessment, definition, "The estimator rejected its sensors");
  const bool has_drifted = builder.add_rule(rules::estimator_drift);
  // Hard flying throws the rate of climb off for a while, which only matters if it is steered by.
  const auto is_steered_by = [&](const Excursion& each) {
    return total_length(complement(assessment.flight.session.manual_throttle, each.span)) >=
           min_time_steered_s;
  };
  if (builder.add_rule(rules::estimator_climb, is_steered_by) || has_drifted)
    builder.candidate.cause.summary = "The estimate of the height went wrong";
  builder.add_rule(rules::estimator_velocity);
  builder.add_rule(rules::estimator_position);
  builder.add_rule(rules::estimator_height);
  builder.add_rule(rules::estimator_failsafe);
  // Without any GPS, the check of the position fails in every flight, and is heeded in none.
  const bool had_position =
      highest_of(assessment.flight.logged(signals::gps_fix)) >= rules::fix_type_3d;
  const auto is_failsafe = [](const Alert* alert) { return alert->gravity == Gravity::failsafe; };
  if (had_position ||
      std::ranges::any_of(assessment.flight.alerts_about(AlertTopic::estimator), is_failsafe))
    builder.add_reports(AlertTopic::estimator);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::velocity_ratio, &signals::position_ratio, &signals::height_ratio,
    &signals::compass_ratio,  &signals::worst_ratio,    &signals::second_ratio,
    &signals::standby_ratio,  &signals::height_drift,   &signals::climb_error};
constexpr const Rule* rule_list[] = {
    &rules::estimator_velocity, &rules::estimator_position, &rules::estimator_height,
    &rules::estimator_compass,  &rules::estimator_warning,  &rules::estimator_failsafe,
    &rules::estimator_drift,    &rules::estimator_climb,    &rules::estimator_standby};

}  // namespace

constinit const Subject subject{
    .name = "the estimator",
    .warns_of = CauseKind::estimator,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::estimator
