#include "analysis/subjects/battery/battery.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/battery/monitor.hpp"

namespace mavloom::analysis::subjects::battery {
namespace {

// The voltage is compared with that a little earlier in the same flight, and not with that at rest,
// because the load of taking off lowers every battery's.
FlightSignal* add_sag(FlightSignals& flight, const TimeSeries& voltages, int pack) {
  constexpr double takeoff_duration_s = 1;
  constexpr double min_baseline_s = 2;
  constexpr double oldest_baseline_s = 15;
  constexpr double newest_baseline_s = 8;
  constexpr double more_load_factor = 1.5;
  constexpr double max_distance_s = 1;
  const double start = flight.period.aloft().begin + takeoff_duration_s;
  MovingMean earlier_voltage(voltages.points);
  MovingMean earlier_current(flight.logged({signals::battery_current, pack}));
  NearestSample current(flight.logged({signals::battery_current, pack}), max_distance_s);
  FlightSignal* sag =
      flight.derive({signals::battery_sag, pack}, &voltages, [&](const Reading& voltage) {
        if (voltage.time < start + min_baseline_s) return zero_if_known(voltage.value);
        const Span earlier{std::max(start, voltage.time - oldest_baseline_s),
                           std::max(start + min_baseline_s, voltage.time - newest_baseline_s)};
        const double drop = percent * (1 - voltage.value / earlier_voltage.over(earlier));
        const bool is_from_load =
            current.at(voltage.time) > more_load_factor * earlier_current.over(earlier);
        return is_from_load ? 0 : std::max(drop, 0.0);
      });
  sag->inputs = flight.inputs({{signals::battery_current, pack}});
  return sag;
}

void add_signals_of_pack(FlightSignals& flight, int pack) {
  constexpr double max_cell_v = 4.36;
  const SessionData& session = flight.session;
  const double fullest = highest_of(flight.logged({signals::battery_voltage, pack}));
  if (!(fullest >= min_pack_v)) return;

  FlightSignal* voltage = flight.add_logged({signals::battery_voltage, pack});
  const double low = low_voltage_set_for(session, pack);
  if (low > 0) voltage->limit = low;
  if (low <= 0 || is_for_another_pack(low, fullest) || session.is_px4())
    voltage->inapplicable = "no low voltage is set for this battery";

  // These are the fewest cells that could give this voltage, so no cell's reading is too low.
  const double cells = std::ceil(fullest / max_cell_v);
  FlightSignal* cell = flight.derive({signals::battery_cell, pack}, voltage,
                                     [&](const Reading& each) { return each.value / cells; });

  const bool never_moves =
      !first_where(voltage->points, [&](double value) { return value < fullest; });
  const bool rises = rises_under_load(flight, pack);
  for (FlightSignal* signal : {voltage, cell, add_sag(flight, *voltage, pack)}) {
    if (never_moves) signal->cannot_clear = "the voltage never changes, so it may not be measured";
    if (rises) signal->inapplicable = "the voltage rises under load, so it is not the battery's";
  }
  flight.add_logged({signals::battery_current, pack});
  FlightSignal* charge = flight.add_logged({signals::battery_charge, pack});
  if (const double limit = session.parameter({"BAT_LOW_THR"}); charge != nullptr && limit > 0) {
    charge->limit = percent * limit;
    charge->limit_source = "logged BAT_LOW_THR";
  }
}

void add_signals(FlightSignals& flight) {
  for (const int pack : flight.session.instances_of(signals::battery_voltage))
    add_signals_of_pack(flight, pack);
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
  return !(highest_around(flight, signals::battery_voltage, later) >=
           max_recovery_factor * highest_of(within(flight.points(signals::battery_voltage), sag)));
}

void warn_of_monitor(const Assessment& assessment, Argument doubt,
                     std::vector<Candidate>& candidates) {
  static constexpr CauseDefinition of_monitor{.kind = CauseKind::battery};
  const std::vector<const Alert*> alerts = assessment.flight.alerts_about(AlertTopic::battery);
  const double time =
      alerts.empty() ? assessment.flight.period.armed.begin : alerts.front()->time();
  CauseBuilder builder(assessment, of_monitor,
                       "The battery monitor, or its limit, does not fit the battery");
  builder.add_sign({time, time}, 0, true, std::move(doubt));
  builder.corroborate(AlertTopic::battery);
  builder.candidate.is_harmless = true;
  builder.candidate.cause.check =
      "Set up the battery monitor and its limits: until then nothing warns of an empty battery.";
  builder.finish(candidates);
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  constexpr double first_sag_percent = 5;
  constexpr double max_lapse_s = 3;
  const FlightSignals& flight = assessment.flight;
  const std::vector<int> packs = flight.instances_of(signals::battery_voltage);
  std::optional<Argument> doubt = doubt_of_monitor(flight);
  CauseBuilder builder(assessment, definition, "The battery ran low");
  // The autopilot may judge a voltage that it has corrected for the load. Its text can be lost on a
  // link.
  const bool may_be_called_low =
      !flight.alerts_about(AlertTopic::battery).empty() ||
      (flight.session.recording.is_received && flight.session.parameter({"BATT_FS_VOLTSRC"}) != 1);
  for (const int pack : packs) {
    if (may_be_called_low) builder.add_rule({rules::battery_low, pack});
    // ArduPilot's charge is often uncalibrated, and PX4's is wrong from the start if it miscounts
    // cells.
    if (flight.session.is_px4()) builder.add_rule({rules::battery_charge, pack}, began_in_flight);
  }
  if (!doubt) builder.add_reports(AlertTopic::battery, names_believable_voltage);
  // Only a voltage that stays down is known not to come from the load.
  builder.add_rule(rules::battery_sag, [&](const Excursion& each) {
    return builder.has_signs() || stays_down(flight, each.span);
  });
  if (!builder.has_signs()) builder.candidate.cause.summary = "The battery's voltage was low";
  builder.add_mild_rule(rules::battery_low);
  // A voltage that the user has set suits the cells' chemistry better than ours.
  if (builder.has_signs() || !assessment.of(rules::battery_low).result.threshold)
    builder.add_mild_rule(rules::battery_cell);
  builder.backdate(signals::battery_sag, first_sag_percent, max_lapse_s);
  builder.corroborate(rules::battery_charge);
  builder.candidate.end = flight.period.aloft().end;
  builder.finish(candidates);
  if (doubt) warn_of_monitor(assessment, std::move(*doubt), candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::battery_voltage, &signals::battery_current, &signals::battery_charge,
    &signals::battery_cell, &signals::battery_sag};
constexpr const Rule* rule_list[] = {&rules::battery_low, &rules::battery_cell,
                                     &rules::battery_charge, &rules::battery_sag};

}  // namespace

constinit const Subject subject{
    .name = "the battery",
    .warns_of = CauseKind::battery,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::battery
