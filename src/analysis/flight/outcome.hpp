#pragma once

#include <optional>
#include <span>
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
  /// The accident began at the ground, and was no impact.
  bool is_tip_over = false;
  /// It was out of control, and then flew on.
  bool has_recovered = false;
  std::optional<double> failsafe;  ///< When the first one in flight began.
  std::optional<double>
      forced_landing;  ///< When it reached the ground that it could not keep away from.
  /// The records end before the flight does, but as it hits the ground or is about to.
  bool ends_in_crash = false;
  /// They end in the air, and not in a crash.
  bool log_stops = false;

  /// Whether there was an accident other than a log that only stops.
  bool has_crashed() const { return accident && !log_stops; }
  /// Whether something that lasts for `span` only follows a loss of control or an impact.
  bool is_aftermath(Span span) const;
};

/// Whether one of a flight's causes may have made its height wrong.
bool is_height_doubted(std::span<const Cause> causes);

/// Cuts the armed time into phases.
std::vector<Phase> find_phases(const FlightSignals& flight, const FlightOutcome& outcome);

}  // namespace mavloom::analysis
