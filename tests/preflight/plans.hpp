#pragma once

#include <cmath>
#include <numbers>

#include "mavloom/preflight/plan_review.hpp"

// Plans around the simulator's home, written in metres north and east of it.
namespace mavloom::preflight {

inline constexpr autopilot::GeoPosition test_home{{47.397742, 8.545594}, 488};

inline autopilot::MissionItem item_at(msg::MavCmd command, double north, double east, double height,
                                      double first_parameter = 0) {
  constexpr double metres_per_degree = 111'195;
  const auto [latitude, longitude] = test_home.coordinates;
  const double east_scale = std::cos(latitude * std::numbers::pi / 180);
  return {.command = command,
          .params = {first_parameter, 0, 0, 0, latitude + north / metres_per_degree,
                     longitude + east / metres_per_degree / east_scale, height}};
}

inline autopilot::MissionItem waypoint(double north, double east, double height = 20) {
  return item_at(msg::MavCmd::nav_waypoint, north, east, height);
}

inline autopilot::MissionItem action(msg::MavCmd command, double first = 0, double second = 0) {
  return {command, msg::MavFrame::mission, {first, second}};
}

/// A takeoff, these items, and a landing at home.
inline service::Plan flight_through(autopilot::MissionItems items) {
  items.insert(items.begin(), item_at(msg::MavCmd::nav_takeoff, 0, 0, 20));
  items.push_back(item_at(msg::MavCmd::nav_land, 0, 0, 0));
  return {.mission = std::move(items)};
}

inline autopilot::MissionItems square_fence(double north, double east, double half_side,
                                            bool includes = true) {
  const msg::MavCmd command = includes ? msg::MavCmd::nav_fence_polygon_vertex_inclusion
                                       : msg::MavCmd::nav_fence_polygon_vertex_exclusion;
  autopilot::MissionItems corners;
  for (const auto& [up, right] : {std::pair(-1, -1), {-1, 1}, {1, 1}, {1, -1}}) {
    corners.push_back(item_at(command, north + up * half_side, east + right * half_side, 0, 4));
    corners.back().frame = msg::MavFrame::global;
  }
  return corners;
}

}  // namespace mavloom::preflight
