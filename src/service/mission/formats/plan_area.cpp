#include "service/mission/formats/plan_area.hpp"

#include <numbers>

namespace mavloom::service {

PlanArea::PlanArea(const PlanNode& polygon) {
  constexpr std::size_t max_corners = 1000;
  constexpr double max_reach_m = 100'000;
  constexpr double radians_per_degree = std::numbers::pi / 180;
  constexpr double equator_radius_m = 6'378'137;  // WGS 84, as is the next.
  constexpr double eccentricity_squared = 6.69437999014e-3;

  const std::vector<PlanNode> listed = polygon.elements();
  if (listed.size() < 3 || listed.size() > max_corners)
    polygon.refuse("expected 3 to 1,000 corners");
  for (const PlanNode& corner : listed) {
    const auto params = corner.point(msg::MavCmd::nav_waypoint, msg::MavFrame::global).params;
    if (corners_.empty()) {
      origin_ = {params[4], params[5]};
      const double latitude = origin_.latitude * radians_per_degree;
      const double flattened = 1 - eccentricity_squared * std::pow(std::sin(latitude), 2);
      const double degree_m = equator_radius_m * radians_per_degree / std::sqrt(flattened);
      east_m_per_degree_ = degree_m * std::cos(latitude);
      north_m_per_degree_ = degree_m * (1 - eccentricity_squared) / flattened;
    }
    const EastNorth at(std::remainder(params[5] - origin_.longitude, 360) * east_m_per_degree_,
                       (params[4] - origin_.latitude) * north_m_per_degree_);
    if (std::abs(at) > max_reach_m) corner.refuse("it is over 100 km from the first corner");
    if (corners_.empty() || at != corners_.back()) corners_.push_back(at);
  }
  if (corners_.front() == corners_.back()) corners_.pop_back();
  if (corners_.size() < 3) polygon.refuse("a polygon needs three corners");
}

autopilot::MissionItem PlanArea::waypoint(EastNorth at, msg::MavFrame frame, double height) const {
  return {msg::MavCmd::nav_waypoint,
          frame,
          {0, 0, 0, std::nan(""), origin_.latitude + at.imag() / north_m_per_degree_,
           std::remainder(origin_.longitude + at.real() / east_m_per_degree_, 360), height}};
}

autopilot::MissionItem camera_trigger_item(double distance_m, bool shoots_at_once) {
  return {msg::MavCmd::do_set_cam_trigg_dist,
          msg::MavFrame::mission,
          {distance_m, 0, shoots_at_once ? 1.0 : 0.0}};
}

}  // namespace mavloom::service
