#include "autopilot/flight/circling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mavloom::autopilot {
namespace {

// A straight pass sweeps less than half a turn, however close it comes.
constexpr double least_sweep_rad = 1.2 * std::numbers::pi;
// Wind and the entry into the circle make it uneven. A circle round another centre is more so.
constexpr double most_uneven_radii = 1.6;

}  // namespace

bool CirclingDetector::take(Coordinates centre, Coordinates position) {
  const double radius = distance_between(centre, position);
  const double bearing = bearing_between(centre, position);
  swept_ += std::remainder(bearing - bearing_, 2 * std::numbers::pi);
  bearing_ = bearing;
  nearest_ = std::min(nearest_, radius);
  furthest_ = std::max(furthest_, radius);
  if (!has_begun_ || furthest_ > most_uneven_radii * nearest_) {
    has_begun_ = true;
    swept_ = 0;
    nearest_ = furthest_ = radius;
  }
  return std::abs(swept_) >= least_sweep_rad;
}

}  // namespace mavloom::autopilot
