#pragma once

#include <vector>

namespace mavloom::monitor {

/// What a stream asks of a link.
struct Demand {
  double hz = 0;
  double frame_bytes = 0;
  bool is_constant = false;
  double priority = 1;
  double min_hz = 0.1;
};

/// The rate at which the scheduler would send each on a link of `capacity` bytes/s. A stream that
/// is not slowed keeps its `hz` exactly.
std::vector<double> fitting_rates(const std::vector<Demand>& demands, double capacity);

}  // namespace mavloom::monitor
