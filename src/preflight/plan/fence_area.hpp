#pragma once

#include "preflight/plan/findings.hpp"

namespace mavloom::preflight {

/// Where a fence lets a vehicle be, seen from above.
class FenceArea {
 public:
  /// Shapes that are malformed are reported to `findings`, and left out.
  FenceArea(const autopilot::MissionItems& items, const autopilot::FenceSetting& setting,
            std::optional<autopilot::Coordinates> home, PlanFindings& findings);

  bool allows(autopilot::Coordinates place) const;
  /// Whether it allows every point of the straight line between two places.
  bool allows_leg(autopilot::Coordinates from, autopilot::Coordinates to) const;

 private:
  /// In metres east and north of `origin_`.
  struct Point {
    double x = 0;
    double y = 0;
  };
  /// A polygon, or a circle about its one corner.
  struct Shape {
    std::vector<Point> corners;
    double radius = 0;
    bool includes = true;
    /// It need not hold the vehicle if another such shape does.
    bool is_alternative = false;

    bool holds(Point point) const;
    /// Adds the shares of the way from `a` to `b` at which that line may cross the outline.
    void add_crossings(Point a, Point b, std::vector<double>& shares) const;
  };

  std::size_t add_shape(const autopilot::MissionItems& items, std::size_t first,
                        std::optional<autopilot::Coordinates> home, PlanFindings& findings);
  Point point_of(autopilot::Coordinates place) const;
  bool allows(Point point) const;

  autopilot::Coordinates origin_;
  std::vector<Shape> shapes_;
};

}  // namespace mavloom::preflight
