#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "mavloom/report/chart.hpp"

// How often a type was logged. Counting records in a fixed time fails for a slow type, whose count
// is 0 or 1, so these go by the time between records. All `times` are seconds, in rising order.

namespace mavloom::reports {

struct RecordRate {
  std::optional<double> hertz;  ///< Empty if all the records came in one moment.
  std::size_t gaps = 0;         ///< The long pauses, whose time `hertz` leaves out.
  bool is_uneven = false;       ///< They come in bursts or now and then, so `hertz` is a mean.
};

/// `log_length_s` tells one short burst in a long log from a short log.
RecordRate rate_of_records(std::span<const double> times, double log_length_s);

/// Adds the rate in each bucket of `window` to `hertz`, which has a value for each. It is 0 in a
/// gap, and before and after the records.
void add_rates_over_time(std::span<const double> times, const ChartWindow& window,
                         std::span<double> hertz);

}  // namespace mavloom::reports
