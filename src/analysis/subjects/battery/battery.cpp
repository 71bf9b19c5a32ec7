#include "analysis/subjects/battery/battery.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"

namespace mavloom::analysis::subjects::battery {
namespace {

// The voltage is compared with that a little earlier in the same flight, and not with that at rest,
// because the load of taking off lowers every battery's.
FlightSignal* add_sag(FlightSignals& flight, const TimeSeries& voltages) {
  constexpr double takeoff_duration_s = 1;
  constexpr double min_baseline_s = 2;
  constexpr double oldest_baseline_s = 15;
  constexpr double newest_baseline_s = 8;
  constexpr double more_load_factor = 1.5;
  constexpr double max_distance_s = 1;
  const double start = flight.period.aloft().begin + takeoff_duration_s;
  MovingMean earlier_voltage(voltages.points);
  MovingMean earlier_current(flight.logged(signals::battery_current));
  NearestSample current(flight.logged(signals::battery_current), max_distance_s);
  FlightSignal* sag = flight.derive(signals::battery_sag, &voltages, [&](const Reading& voltage) {
    if (voltage.time < start + min_baseline_s) return zero_if_known(voltage.value);
    const Span earlier{std::max(start, voltage.time - oldest_baseline_s),
                       std::max(start + min_baseline_s, voltage.time - newest_baseline_s)};
    const double drop = percent * (1 - voltage.value / earlier_voltage.over(earlier));
    const bool is_from_load =
        current.at(voltage.time) > more_load_factor * earlier_current.over(earlier);
    return is_from_load ? 0 : std::max(drop, 0.0);
  });
  sag->inputs = flight.inputs({signals::battery_current});
  return sag;
}

void add_signals(FlightSignals& flight) {
  constexpr double max_cell_v = 4.36;
  constexpr double min_pack_v = 3;  // Less is an input with nothing on it.
  constexpr double max_limit_over_fullest = 1.1;
  const SessionData& session = flight.session;
  const double fullest = highest_of(flight.logged(signals::battery_voltage));
  if (!(fullest >= min_pack_v)) return;

  FlightSignal* voltage = flight.add_logged(signals::battery_voltage);
  const double low = session.parameter({"BATT_LOW_VOLT", "FS_BATT_VOLTAGE", "LOW_VOLT"});
  if (low > 0) voltage->limit = low;
  // A limit above the pack's voltage at rest is meant for another pack.
  if (low <= 0 || low > max_limit_over_fullest * fullest || session.is_px4())
    voltage->inapplicable = "no low voltage is set for this battery";

  // These are the fewest cells that could give this voltage, so no cell's reading is too low.
  const double cells = std::ceil(fullest / max_cell_v);
  FlightSignal* cell = flight.derive(signals::battery_cell, voltage,
                                     [&](const Reading& pack) { return pack.value / cells; });

  const bool never_moves =
      !first_where(voltage->points, [&](double value) { return value < fullest; });
  for (FlightSignal* signal : {voltage, cell, add_sag(flight, *voltage)}) {
    if (never_moves) signal->cannot_clear = "the voltage never changes, so it may not be measured";
  }
  flight.add_logged(signals::battery_current);
  FlightSignal* charge = flight.add_logged(signals::battery_charge);
  if (const double limit = session.parameter({"BAT_LOW_THR"}); charge != nullptr && limit > 0) {
    charge->limit = percent * limit;
    charge->limit_source = "logged BAT_LOW_THR";
  }
}

// A failing supply takes the reading of the battery down with it.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  constexpr double max_head_start_s = 1;
  return cause.cause.kind == CauseKind::power && effect.delay_after(cause) > -max_head_start_s;
}

constexpr CauseDefinition definition{
    .kind = CauseKind::battery, .tie_rank = 50, .is_effect_of = is_effect_of};

// Whether the voltage stays down from a sag until the load ends with the landing.
bool stays_down(const FlightSignals& flight, Span sag) {
  constexpr double after_sag_s = 2;
  constexpr double before_landing_s = 5;
  constexpr double max_recovery_factor = 1.03;
  const Span later{sag.end + after_sag_s, flight.period.aloft().end - before_landing_s};
  return highest_around(flight, signals::battery_voltage, later) <
         max_recovery_factor * highest_of(within(flight.points(signals::battery_voltage), sag));
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_sag_percent = 5;
  constexpr double max_lapse_s = 3;
  const FlightSignals& flight = assessment.flight;
  CauseBuilder builder(assessment, definition, "The battery ran low");
  builder.add_rule(rules::battery_low);
  // A voltage that the user has set suits the cells' chemistry better than ours.
  if (!assessment.of(rules::battery_low).result.threshold) builder.add_rule(rules::battery_cell);
  // ArduPilot's charge is often uncalibrated.
  if (flight.session.is_px4()) builder.add_rule(rules::battery_charge);
  builder.add_reports(AlertTopic::battery);
  // Without a current, only a voltage that stays down is known not to come from the load.
  builder.add_rule(rules::battery_sag, [&](const Excursion& each) {
    return builder.has_signs() || !flight.logged(signals::battery_current).empty() ||
           stays_down(flight, each.span);
  });
  builder.backdate(signals::battery_sag, first_sag_percent, max_lapse_s);
  builder.corroborate(rules::battery_cell);
  builder.corroborate(rules::battery_charge);
  builder.candidate.end = flight.period.aloft().end;
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::battery_voltage, &signals::battery_current, &signals::battery_charge,
    &signals::battery_cell, &signals::battery_sag};
constexpr const Rule* rule_list[] = {&rules::battery_low, &rules::battery_cell,
                                     &rules::battery_charge, &rules::battery_sag};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::battery
