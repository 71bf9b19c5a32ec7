#pragma once

#include <cstddef>
#include <vector>

#include "report/series.hpp"

// What looks along a series, and not only at one point of it. Nothing here reaches across a gap,
// which is where a chart breaks its line.

namespace mavloom::reports {

/// Reads one series at the records of another. Both must outlive it.
class SeriesSampler {
 public:
  SeriesSampler(const Series& sampled, const Series& base);

  /// The value of the same record as `base` has at `index`, or else of the nearest in time. It is
  /// NaN in a gap, and before the first record or after the last. `index` must never go back.
  double at(std::size_t index) { return shares_records_ ? sampled_->value(index) : nearest(index); }

 private:
  double nearest(std::size_t index);

  const Series* sampled_;
  const Series* base_;
  bool shares_records_;
  double gap_s_;
  std::size_t next_ = 0;
};

/// The change per second at each point, from its two neighbours, or from the one that it has.
std::vector<double> derivative_of(const Series& series);

/// The mean of the readings in a window centred on each point. A point without one stays so.
std::vector<double> moving_mean_of(const Series& series, double window_s);

}  // namespace mavloom::reports
