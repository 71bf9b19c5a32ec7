#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/engine/subject.hpp"
#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis {

/// A flight that has been found, and is yet to be judged.
struct PendingFlight {
  std::size_t session = 0;
  const SessionData* data = nullptr;  // This is the session, or the log that was joined to it.
  ArmedPeriod period;
  std::optional<ArmedPeriod> joined_period;  // The same flight, in the joined log.
  bool had_accident = false;                 // This is set when the flight is judged.
};

/// Appends the flights of the report's session `index`, in time order.
void add_flights_of(const SessionData& session, std::size_t index, std::vector<PendingFlight>& all);

void add_signals_of_subjects(FlightSignals& flight, Subjects subjects);

}  // namespace mavloom::analysis
