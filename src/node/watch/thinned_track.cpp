#include "node/watch/thinned_track.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace mavloom::node {
namespace {

// A standing vehicle's position wanders by less than this.
constexpr double least_track_step_m = 1;
// A vehicle may be carried elsewhere between two boots. These two bound what is flight and no such
// jump, with room for a fast replay.
constexpr double longest_track_step_m = 10'000;
constexpr double fastest_track_m_s = 300;

// Twice the area of the triangle, in square degrees. Only its size beside others matters.
double corner_area(autopilot::Coordinates before, autopilot::Coordinates corner,
                   autopilot::Coordinates after) {
  const auto east_of_corner = [&](autopilot::Coordinates place) {
    return std::remainder(place.longitude - corner.longitude, 360);
  };
  return std::abs(east_of_corner(before) * (after.latitude - corner.latitude) -
                  east_of_corner(after) * (before.latitude - corner.latitude));
}

}  // namespace

void ThinnedTrack::add(autopilot::Coordinates place, Instant now) {
  const double seconds = to_seconds(now - std::exchange(last_added_, now));
  if (!points_.empty()) {
    const double step_m = distance_between(points_.back(), place);
    if (step_m < least_track_step_m) return;
    if (step_m > longest_track_step_m + fastest_track_m_s * seconds) points_.clear();
  }
  if (points_.size() == max_points_) thin();
  points_.push_back(place);
}

// Removes the point that adds least to the shape, so that corners outlast straight legs.
void ThinnedTrack::thin() {
  auto flattest = points_.begin();
  double least_area = std::numeric_limits<double>::infinity();
  for (auto point = points_.begin() + 1; point + 1 != points_.end(); ++point) {
    const double area = corner_area(point[-1], *point, point[1]);
    if (area >= least_area) continue;
    least_area = area;
    flattest = point;
  }
  points_.erase(flattest);
}

}  // namespace mavloom::node
