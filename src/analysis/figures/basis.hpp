#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "analysis/flight/outcome.hpp"

// What the figures have in common: the parts of a flight that they rest on, and their evidence.

namespace mavloom::analysis::figures {

/// Less flight than this supports no typical value.
inline constexpr double min_basis_s = 5;
inline constexpr std::size_t min_readings = 5;
/// A total or a highest value needs readings for this share of the flight.
inline constexpr double min_coverage = 0.95;

/// Each list is in time order, and lies within the one before.
struct FlightParts {
  FlightParts(const FlightSignals& flight, const FlightOutcome& outcome);

  /// In the air. An autopilot may take itself to be flying while it lies armed after an impact.
  std::vector<Span> flown;
  /// Before any accident, and well apart from any loss of control.
  std::vector<Span> controlled;
  /// Carried by its rotors, clear of the ground, and hardly climbing, sinking, leaning or turning.
  std::vector<Span> steady;
  /// Nearly still and level too.
  std::vector<Span> hovering;
};

/// The indices of the known readings in those spans.
std::vector<std::size_t> readings_in(const Points& points, std::span<const Span> spans);

/// The time in the spans for which the readings stand. A long gap between two counts for nothing.
double time_covered(const Points& points, std::span<const Span> spans);

/// The sum of a signal over the time in the spans, and the first and last of its readings.
struct Integral {
  double sum = 0;
  double covered_s = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};
Integral integral_over(const Points& points, std::span<const Span> spans);

/// `readings` are indices of `points`, and must not be empty.
double mean_of(const Points& points, std::span<const std::size_t> readings);
std::size_t nearest_to(double value, const Points& points, std::span<const std::size_t> readings);

/// Completes a figure with its source, and with the points of `series` at `quoted` as evidence. It
/// is left out if its value is not finite, or it has no evidence.
void add(Figure figure, const TimeSeries& series, std::initializer_list<std::size_t> quoted,
         std::vector<Figure>& all);

/// For these two, the aircraft must have flown.
void add_motor_balance(const FlightSignals& flight, const FlightParts& parts,
                       std::vector<Figure>& all);
void add_batteries(const FlightSignals& flight, const FlightOutcome& outcome,
                   const FlightParts& parts, std::vector<Figure>& all);

}  // namespace mavloom::analysis::figures
