#include "preflight/plan/fence_area.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "preflight/plan/route.hpp"

namespace mavloom::preflight {

FenceArea::FenceArea(const autopilot::MissionItems& items, const autopilot::FenceSetting& setting,
                     std::optional<autopilot::Coordinates> home, PlanFindings& findings)
    : origin_(home.value_or(autopilot::Coordinates{})) {
  // Distances are true only near the origin, and a file's home may be far from its fence.
  const auto placed =
      std::ranges::find_if(items, [](const auto& item) { return !!place_of(item); });
  if (placed != items.end() && setting.uses_stored_shapes) origin_ = *place_of(*placed);

  for (std::size_t i = 0; i < items.size() && setting.uses_stored_shapes;)
    i += add_shape(items, i, home, findings);
  for (Shape& shape : shapes_) shape.is_alternative = shape.includes && setting.joins_inclusions;
  if (home && setting.radius_m) shapes_.push_back({{point_of(*home)}, *setting.radius_m});
}

// Returns the number of items that belong to the shape.
std::size_t FenceArea::add_shape(const autopilot::MissionItems& items, std::size_t first,
                                 std::optional<autopilot::Coordinates> home,
                                 PlanFindings& findings) {
  using enum msg::MavCmd;
  constexpr std::size_t fewest_corners = 3;
  const msg::MavCmd command = items[first].command;
  const double size = items[first].params[0];
  const auto refuse = [&](std::string_view why) {
    findings.add_item(Severity::error, "bad_fence", service::MissionType::fence, first, why);
  };
  Shape shape{.includes = command != nav_fence_polygon_vertex_exclusion &&
                          command != nav_fence_circle_exclusion};
  if (command == nav_fence_circle_inclusion || command == nav_fence_circle_exclusion ||
      command == nav_fence_home_circle_inclusion) {
    const bool is_about_home = command == nav_fence_home_circle_inclusion;
    const auto centre = is_about_home ? home : place_of(items[first]);
    if (!(size > 0) || (!centre && !is_about_home)) {
      refuse("is a circle without a radius or a centre");
    } else if (centre) {
      shapes_.push_back({{point_of(*centre)}, size, shape.includes});
    }
    return 1;
  }
  if (command != nav_fence_polygon_vertex_inclusion &&
      command != nav_fence_polygon_vertex_exclusion) {
    return 1;
  }
  std::size_t count = 0;
  do {
    if (const auto corner = place_of(items[first + count]))
      shape.corners.push_back(point_of(*corner));
    ++count;
  } while (first + count < items.size() && static_cast<double>(count) < size &&
           items[first + count].command == command && items[first + count].params[0] == size);
  if (shape.corners.size() < fewest_corners || static_cast<double>(shape.corners.size()) != size) {
    refuse(
        fmt::format("begins a polygon of {:g} corners, of which {} are given; it needs all, "
                    "and at least {}",
                    size, shape.corners.size(), fewest_corners));
  } else {
    shapes_.push_back(std::move(shape));
  }
  return count;
}

// The autopilots test their fences on such a flat map too.
FenceArea::Point FenceArea::point_of(autopilot::Coordinates place) const {
  constexpr double radians_per_degree = std::numbers::pi / 180;
  constexpr double metres_per_degree = 6'371'000 * radians_per_degree;
  return {std::remainder(place.longitude - origin_.longitude, 360) * metres_per_degree *
              std::cos(origin_.latitude * radians_per_degree),
          (place.latitude - origin_.latitude) * metres_per_degree};
}

bool FenceArea::Shape::holds(Point point) const {
  if (corners.size() == 1)
    return std::hypot(point.x - corners[0].x, point.y - corners[0].y) <= radius;
  // A ray from a point inside crosses the outline an odd number of times.
  bool is_inside = false;
  Point a = corners.back();
  for (const Point b : corners) {
    if ((a.y > point.y) != (b.y > point.y) &&
        point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)) {
      is_inside = !is_inside;
    }
    a = b;
  }
  return is_inside;
}

void FenceArea::Shape::add_crossings(Point a, Point b, std::vector<double>& shares) const {
  const Point way{b.x - a.x, b.y - a.y};
  const auto add = [&](double share) {
    if (share > 0 && share < 1) shares.push_back(share);
  };
  if (corners.size() == 1) {
    const double length = std::hypot(way.x, way.y);
    if (length == 0) return;
    const Point to_centre{corners[0].x - a.x, corners[0].y - a.y};
    const double along = (to_centre.x * way.x + to_centre.y * way.y) / length;
    const double aside = (to_centre.x * way.y - to_centre.y * way.x) / length;
    if (std::abs(aside) > radius) return;
    const double half_chord = std::sqrt(radius * radius - aside * aside);
    add((along - half_chord) / length);
    add((along + half_chord) / length);
    return;
  }
  const auto side_of = [&](Point p) { return way.x * (p.y - a.y) - way.y * (p.x - a.x); };
  Point c = corners.back();
  for (const Point d : corners) {
    const Point edge{d.x - c.x, d.y - c.y};
    if ((side_of(c) > 0) != (side_of(d) > 0))
      add(((c.x - a.x) * edge.y - (c.y - a.y) * edge.x) / (side_of(d) - side_of(c)));
    c = d;
  }
}

bool FenceArea::allows(Point point) const {
  std::optional<bool> is_in_an_alternative;
  for (const Shape& shape : shapes_) {
    if (shape.is_alternative) {
      is_in_an_alternative = is_in_an_alternative.value_or(false) || shape.holds(point);
    } else if (shape.holds(point) != shape.includes) {
      return false;
    }
  }
  return is_in_an_alternative.value_or(true);
}

bool FenceArea::allows(autopilot::Coordinates place) const { return allows(point_of(place)); }

// Between two crossings nothing changes, so one point of each such piece is enough.
bool FenceArea::allows_leg(autopilot::Coordinates from, autopilot::Coordinates to) const {
  const Point a = point_of(from);
  const Point b = point_of(to);
  std::vector<double> shares = {0, 1};
  for (const Shape& shape : shapes_) shape.add_crossings(a, b, shares);
  std::ranges::sort(shares);
  for (std::size_t i = 1; i < shares.size(); ++i) {
    const double middle = (shares[i - 1] + shares[i]) / 2;
    if (!allows(Point{a.x + middle * (b.x - a.x), a.y + middle * (b.y - a.y)})) return false;
  }
  return true;
}

}  // namespace mavloom::preflight
