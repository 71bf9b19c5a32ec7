#pragma once

#include <complex>
#include <vector>

#include "mavloom/autopilot/vehicle_state.hpp"
#include "service/mission/formats/plan_node.hpp"

namespace mavloom::service {

/// Metres east as the real part, and metres north as the imaginary part.
using EastNorth = std::complex<double>;

/// A pattern's polygon, on a plane that touches the Earth at its first corner.
class PlanArea {
 public:
  /// Refuses fewer than 3 or more than 1,000 corners, and one over 100 km from the first.
  explicit PlanArea(const PlanNode& polygon);

  const std::vector<EastNorth>& corners() const { return corners_; }

  /// A waypoint that keeps the vehicle's heading.
  autopilot::MissionItem waypoint(EastNorth at, msg::MavFrame frame, double height) const;

 private:
  autopilot::Coordinates origin_;
  double east_m_per_degree_ = 0;
  double north_m_per_degree_ = 0;
  std::vector<EastNorth> corners_;
};

/// The item that takes a photo every `distance_m`, or stops that for 0.
autopilot::MissionItem camera_trigger_item(double distance_m, bool shoots_at_once);

}  // namespace mavloom::service
