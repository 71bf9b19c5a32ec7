#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mavloom/base/json_writer.hpp"
#include "mavloom/report/chart.hpp"
#include "report/series.hpp"
#include "report/thinning.hpp"

namespace mavloom::reports {

/// A series that is thinned again and again, as when a chart is panned. Making it takes one pass
/// and under four bytes a point. A bucket then costs the logarithm of its points, and not their
/// number.
class IndexedSeries {
 public:
  explicit IndexedSeries(Series series);

  const Series& series() const { return series_; }
  std::size_t size_in_bytes() const;

  /// The same indices as `pick_points` gives.
  std::vector<std::size_t> pick(std::span<const ChartWindow> windows) const;
  /// Writes those points as `write_points` does.
  void write(base::JsonWriter& json, std::span<const ChartWindow> windows) const;

 private:
  Extremes extremes_in(std::size_t begin, std::size_t end) const;

  Series series_;
  double gap_s_;
  std::size_t block_count_;
  /// A binary tree. Node `n` merges nodes `2n` and `2n + 1`, and the blocks begin at
  /// `block_count_`.
  std::vector<Extremes> nodes_;
};

}  // namespace mavloom::reports
