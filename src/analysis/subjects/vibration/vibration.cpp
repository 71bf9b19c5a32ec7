#include "analysis/subjects/vibration/vibration.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::vibration {
namespace {

// Counters are reset now and then, so only their rises are added up.
TimeSeries clipping_in(const FlightSignals& flight, const TimeSeries& counts) {
  double last = unknown_value;
  double total = 0;
  return {transformed(within(counts.points, flight.window),
                      [&](const Reading& count) {
                        if (!is_known(count.value)) return unknown_value;
                        if (count.value > last && count.time >= flight.period.watched.begin)
                          total += count.value - last;
                        last = count.value;
                        return total;
                      }),
          counts.source};
}

// An IMU in use that is past the threshold matters more than a standby that is further past it.
template <class Make>
void add_worst_imu(FlightSignals& flight, const Rule& rule, const SignalDefinition& logged,
                   Make make) {
  const SessionData& session = flight.session;
  const double threshold = *rule.default_threshold(session.is_px4());
  const Span in_air{flight.period.aloft().begin, flight.period.end_of_flight()};
  const std::vector<int> imus = session.instances_of(logged);
  std::pair worst(false, -forever);
  for (const int imu : imus) {
    const TimeSeries series = make(flight, *session.find({logged, imu}));
    const bool is_in_use = imus.size() == 1 || session.imus_in_use.contains(imu);
    const double peak = std::fmax(highest_of(within(series.points, in_air)), 0);
    const std::pair badness(is_in_use && peak > threshold, peak);
    if (badness <= worst) continue;
    worst = badness;
    flight.add(*rule.signal, &series)->is_standby = !is_in_use;
  }
}

void add_signals(FlightSignals& flight) {
  add_worst_imu(flight, rules::vibration_high, signals::vibration,
                [](const FlightSignals&, const TimeSeries& series) { return series; });
  add_worst_imu(flight, rules::vibration_clipping, signals::clip_count, clipping_in);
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

// An IMU takes thousands of samples a second. The estimator gets over the hundreds that a bump
// clips.
bool keeps_clipping(const FlightSignals& flight, double threshold) {
  constexpr double min_factor = 10;
  constexpr double min_duration_s = 5;
  constexpr double max_interval_s = 4;
  const Points totals =
      thinned(within(flight.points(signals::clipping),
                     {flight.period.aloft().begin, flight.period.end_of_flight()}),
              0.9);
  double duration = 0;
  for (std::size_t i = 1; i < totals.size(); ++i) {
    if (totals.value(i) > totals.value(i - 1))
      duration += std::min(totals.time(i) - totals.time(i - 1), max_interval_s);
  }
  return duration >= min_duration_s && highest_of(totals) > min_factor * threshold;
}

bool is_of_imu_in_use(const FlightSignals& flight, SignalKey key) {
  return flight.find(key) != nullptr && !flight.find(key)->is_standby;
}

// Many sound aircraft pass the levels, above all PX4's, but not all of a sudden and for good.
void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_sign_share = 0.8;  // This is a share of the threshold for "high".
  constexpr double max_lapse_s = 1;
  constexpr double lasting_s = 3;
  const FlightSignals& flight = assessment.flight;
  CauseBuilder builder(assessment, definition, "Vibration was too high for the accelerometers");
  if (is_of_imu_in_use(flight, signals::vibration)) {
    builder.add_rule(rules::vibration_severe, [&](const Excursion& each) {
      return !flight.session.is_px4() && each.span.length() >= lasting_s;
    });
    builder.add_rule(rules::vibration_high, [&](const Excursion& each) {
      return has_risen_for_good(flight, each.span.begin);
    });
  }
  if (is_of_imu_in_use(flight, signals::clipping) &&
      keeps_clipping(flight, assessment.of(rules::vibration_clipping).threshold()))
    builder.add_rule(rules::vibration_clipping);
  builder.add_reports(AlertTopic::vibration);
  if (!builder.has_signs()) builder.candidate.cause.summary = "Vibration was high";
  for (const Rule* rule :
       {&rules::vibration_high, &rules::vibration_severe, &rules::vibration_clipping})
    builder.add_mild_rule(*rule);
  builder.add_remarks(AlertTopic::vibration);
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
    .name = "vibration",
    .warns_of = CauseKind::vibration,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::vibration
