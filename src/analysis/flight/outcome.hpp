#pragma once

#include <optional>
#include <vector>

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis {

/// An aircraft that was out of control needs this long to settle.
inline constexpr double settling_time_s = 5;

/// When a flight was out of control, and whether it ended badly.
struct FlightOutcome {
  std::vector<Span> upsets;  ///< Each runs from the first sample out of control to the last.
  std::optional<double> impact;
  /// The beginning of the loss of control from which it did not fly on.
  std::optional<double> accident;

  /// Whether something that lasts for `span` only follows a loss of control or an impact.
  bool is_aftermath(Span span) const;
};

/// Cuts the armed time into phases.
std::vector<Phase> find_phases(const FlightSignals& flight, const FlightOutcome& outcome);

}  // namespace mavloom::analysis
