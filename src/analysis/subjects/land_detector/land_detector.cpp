#include "analysis/subjects/land_detector/land_detector.hpp"

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::land_detector {
namespace {

double fall_after(const Points& heights, double time) {
  constexpr double max_fall_s = 4;
  return mean_in(heights, {time - 1, time}) -
         median_of(within(heights, {time + max_fall_s / 2, time + max_fall_s}));
}

bool has_dropped(const Points& heights) {
  constexpr double min_sink_m_s = 5;
  for (std::size_t i = 1; i < heights.size(); ++i) {
    if (heights.value(i - 1) - heights.value(i) >
        min_sink_m_s * (heights.time(i) - heights.time(i - 1)))
      return true;
  }
  return false;
}

// An impact throws the estimate off, and a rotor's wash the barometer, so both must show the fall.
void add_signals(FlightSignals& flight) {
  const Points heights = flight.logged(signals::height);
  const Points pressure_heights = flight.logged(signals::barometer_height);
  constexpr double disarming_s = 0.5;  // A disarmed aircraft counts as landed.
  double last = unknown_value;
  FlightSignal* fall = flight.derive(
      signals::fall_after_landing, flight.session.find(signals::flying),
      [&](const Reading& flying) {
        if (std::exchange(last, flying.value) != 1 || flying.value != 0 ||
            flying.time > flight.period.armed.end - disarming_s)
          return zero_if_known(flying.value);
        return std::fmax(
            std::fmin(fall_after(heights, flying.time), fall_after(pressure_heights, flying.time)),
            0);
      });
  if (fall == nullptr) return;
  fall->inputs = flight.inputs({signals::height, signals::barometer_height});
  if (has_dropped(within(heights, flight.period.watched)))
    fall->cannot_clear = "it fell, and a brief report of a landing may have been lost";
}

constexpr CauseDefinition definition{.kind = CauseKind::land_detector,
                                     .tie_rank = 8,
                                     .disturbs_estimator = true,
                                     .overturns_at_once = true};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  CauseBuilder builder(assessment, definition,
                       "The autopilot took itself to have landed, and let it fall");
  builder.add_rule(rules::land_detector);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::fall_after_landing};
constexpr const Rule* rule_list[] = {&rules::land_detector};

}  // namespace

constinit const Subject subject{
    .warns_of = CauseKind::land_detector,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::land_detector
