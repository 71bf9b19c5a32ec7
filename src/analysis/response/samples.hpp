#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/response/loops.hpp"
#include "mavloom/analysis/response.hpp"

namespace mavloom::analysis::response {

/// A field's readings, at times that strictly rise.
struct Samples {
  std::vector<double> times;
  std::vector<double> values;

  /// On the straight line between the two nearest samples. There must be at least one.
  double at(double time) const;
};

/// The session's readings of a field, times `scale`. Those without a sound time of their own, and
/// those that no gyro could give, are left out. There are none if the log lacks the field.
Samples read_samples(const ResponseRecords& records, const FieldName& name, double scale);

/// The samples as ArduPilot's first-order filter would pass them. A cutoff of 0 turns it off.
Samples low_passed(Samples samples, double cutoff_hz);

/// The time between samples, at the highest rate that was kept up for a few seconds of `spans`.
std::optional<double> fastest_interval(const Samples& samples, std::span<const Span> spans);

/// The parts of `span` in which samples come about every `interval_s` or sooner.
std::vector<Span> densely_sampled(const Samples& samples, Span span, double interval_s);

}  // namespace mavloom::analysis::response
