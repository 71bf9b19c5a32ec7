#pragma once

#include <cstddef>
#include <vector>

#include "analysis/flight/flight_signals.hpp"

namespace mavloom::analysis {

/// Samples must be no further apart than this share of a hold time to say anything about it. The
/// rest is slack, since a sample that is due every 0.5 s now and then comes after 0.49 s.
inline constexpr double usable_share_of_hold = 0.9;

struct Limit {
  double threshold = 0;
  double hold_s = 0;
  bool is_lower = false;

  bool is_past(double value) const { return is_lower ? value < threshold : value > threshold; }
};

/// A run of samples past a threshold that lasts for the hold time.
struct Excursion {
  Span span;
  double peak = 0;
  double lead_s = 0;          ///< The time from the sample before it to its first.
  bool is_confirmed = false;  ///< Otherwise its samples are too far apart to trigger a rule.
  bool follows_good = false;  ///< The signal was good earlier in the flight.
  /// The indices of its first sample and of its peak.
  std::size_t first = 0;
  std::size_t worst = 0;
};

/// The excursions that begin in the air, in time order. There are at most 2,000.
std::vector<Excursion> find_excursions(const Points& points, const Limit& limit,
                                       const ArmedPeriod& period);

/// The logged values at the first sample and at the peak of an excursion of `signal`.
std::vector<Evidence> quote(const FlightSignal& signal, const Excursion& excursion);

}  // namespace mavloom::analysis
