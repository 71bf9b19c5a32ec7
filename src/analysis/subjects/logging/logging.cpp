#include "analysis/subjects/logging/logging.hpp"

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis::subjects::logging {
namespace {

void add_signals(FlightSignals& flight) {
  constexpr double min_rate_hz = 2;
  const TimeSeries* attitude = flight.session.find(signals::roll);
  if (attitude == nullptr || attitude->source->is_received) return;
  double last = unknown_value;
  FlightSignal* gap = flight.derive_slow(signals::log_gap, attitude, [&](const Reading& each) {
    // A pause on the ground ends with the first record of a flight.
    const double before = std::exchange(last, each.time);
    return is_known(before) && any_holds(flight.period.airborne, before) ? each.time - before : 0;
  });
  if (median_of(within(gap->points, flight.period.aloft())) > 1 / min_rate_hz)
    gap->inapplicable = "the attitude is logged too slowly to show one";
}

constexpr const SignalDefinition* signal_list[] = {&signals::log_gap};
constexpr const Rule* rule_list[] = {&rules::log_gap};

}  // namespace

constinit const Subject subject{
    .warns_of = CauseKind::logging,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
};

}  // namespace mavloom::analysis::subjects::logging
