#pragma once

#include "analysis/flight/outcome.hpp"

namespace mavloom::analysis {

/// Sets a flight's figures, its time in the air, its date and its record. It must have its causes.
void add_figures(const FlightSignals& flight, const FlightOutcome& outcome, Flight& judged);

}  // namespace mavloom::analysis
