#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <vector>

#include "mavloom/base/time.hpp"

namespace mavloom::bench {

inline double wall_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return to_seconds(std::chrono::steady_clock::now() - start);
}

/// The least wall time of each job. They run in turn, so that a busy spell slows them all.
inline std::vector<double> least_seconds(int rounds,
                                         const std::vector<std::function<void()>>& jobs) {
  std::vector<double> least(jobs.size(), std::numeric_limits<double>::infinity());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < jobs.size(); ++i)
      least[i] = std::min(least[i], wall_seconds(jobs[i]));
  }
  return least;
}

}  // namespace mavloom::bench
