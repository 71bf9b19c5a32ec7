#include "analysis/subjects/height/height.hpp"

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis::subjects::height {
namespace {

void add_signals(FlightSignals& flight) {
  flight.add_logged(signals::height);
  flight.add_logged(signals::climb);
}

constexpr const SignalDefinition* signal_list[] = {&signals::height, &signals::climb};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .add_signals = add_signals,
};

}  // namespace mavloom::analysis::subjects::height
