#include "analysis/subjects/vibration/vibration.hpp"

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::vibration {
namespace {

// Counters are reset now and then, so only their rises are added up.
void add_clipping(FlightSignals& flight, int instance) {
  double last = unknown_value;
  double total = 0;
  flight.derive({signals::clipping, instance}, flight.session.find({signals::clip_count, instance}),
                [&](const Reading& count) {
                  if (!is_known(count.value)) return unknown_value;
                  if (count.value > last && count.time >= flight.period.watched.begin)
                    total += count.value - last;
                  last = count.value;
                  return total;
                });
}

void add_signals(FlightSignals& flight) {
  for (const int instance : flight.session.instances_of(signals::vibration))
    flight.add_logged({signals::vibration, instance});
  for (const int instance : flight.session.instances_of(signals::clip_count))
    add_clipping(flight, instance);
}

// A damaged propeller shakes the aircraft soon after it loses its thrust.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_delay_s = 5;
  const double delay = effect.delay_after(cause);
  return cause.cause.kind == CauseKind::motor && delay > effect.cause.onset_uncertainty &&
         delay < max_delay_s;
}

constexpr CauseDefinition definition{.kind = CauseKind::vibration,
                                     .tie_rank = 70,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .is_effect_of = is_effect_of};

bool has_risen_for_good(const FlightSignals& flight, double time) {
  constexpr double min_baseline_s = 10;
  constexpr double min_factor = 3;
  const Span aloft = flight.period.aloft();
  const Points all = within(flight.points(signals::vibration), aloft);
  return time > aloft.begin + min_baseline_s &&
         median_of(within(all, {time, forever})) >
             min_factor * median_of(within(all, {-forever, time}));
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_sign_share = 0.8;  // This is a share of the threshold for "high".
  constexpr double max_lapse_s = 1;
  const FlightSignals& flight = assessment.flight;
  CauseBuilder builder(assessment, definition, "Vibration was too high for the accelerometers");
  const bool is_severe = builder.add_rule(rules::vibration_severe);
  // PX4's lower level is a warning, which many sound aircraft reach, but not all of a sudden.
  builder.add_rule(rules::vibration_high, [&](const Excursion& each) {
    return !flight.session.is_px4() || is_severe || has_risen_for_good(flight, each.span.begin);
  });
  builder.add_rule(rules::vibration_clipping);
  builder.add_reports(AlertTopic::vibration);
  builder.backdate(signals::vibration,
                   first_sign_share * assessment.of(rules::vibration_high).threshold(),
                   max_lapse_s);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::vibration, &signals::clipping};
constexpr const Rule* rule_list[] = {&rules::vibration_high, &rules::vibration_severe,
                                     &rules::vibration_clipping};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::vibration
