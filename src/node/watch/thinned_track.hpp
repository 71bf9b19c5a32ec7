#pragma once

#include <cstddef>
#include <vector>

#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::node {

/// A path of any length in a bounded number of points.
class ThinnedTrack {
 public:
  explicit ThinnedTrack(std::size_t max_points) : max_points_(max_points) {}

  /// A place that no vehicle could have reached from the last one starts a new track.
  void add(autopilot::Coordinates place, Instant now);
  const std::vector<autopilot::Coordinates>& points() const { return points_; }

 private:
  void thin();

  std::size_t max_points_;
  Instant last_added_;
  std::vector<autopilot::Coordinates> points_;
};

}  // namespace mavloom::node
