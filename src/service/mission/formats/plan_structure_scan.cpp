#include <algorithm>

#include "service/mission/formats/plan_area.hpp"
#include "service/mission/formats/plan_patterns.hpp"

namespace mavloom::service {
namespace {

bool is_clockwise(const std::vector<EastNorth>& corners) {
  double twice_area = 0;
  for (std::size_t i = 0; i < corners.size(); ++i)
    twice_area += (std::conj(corners[i]) * corners[(i + 1) % corners.size()]).imag();
  return twice_area < 0;
}

// Each wall is moved `distance_m` to its left, and the new corners are where those lines cross.
std::vector<EastNorth> ring_around(const std::vector<EastNorth>& corners, double distance_m,
                                   const PlanNode& polygon) {
  const auto left_of = [](EastNorth wall) { return wall / std::abs(wall) * EastNorth(0, 1); };
  const std::size_t count = corners.size();
  std::vector<EastNorth> ring;
  for (std::size_t i = 0; i < count; ++i) {
    const EastNorth before = left_of(corners[i] - corners[(i + count - 1) % count]);
    const EastNorth after = left_of(corners[(i + 1) % count] - corners[i]);
    const double openness = 1 + (std::conj(before) * after).real();
    constexpr double least_openness = 1e-4;  // A corner of about 1 degree.
    if (!(openness > least_openness)) polygon.refuse("a corner is too sharp to fly around");
    ring.push_back(corners[i] + (before + after) * distance_m / openness);
  }
  return ring;
}

}  // namespace

void append_structure_scan(const PlanNode& node, Plan& plan) {
  constexpr double max_length_m = 100'000;
  if (node["version"].number() < 3)
    node.refuse("a structure scan older than version 3 is not read, by QGroundControl either");
  const auto length = [&](const PlanNode& value) { return value.number_between(0, max_length_m); };
  const auto height = [&](const char* key) {
    return node[key].number_between(-max_length_m, max_length_m);
  };
  const PlanNode camera = node["CameraCalc"];
  const PlanArea area(node["polygon"]);
  std::vector<EastNorth> corners = area.corners();
  // The camera looks to the right, and the other way round the ring would lie inside the walls.
  if (!is_clockwise(corners)) {
    std::reverse(corners.begin() + 1, corners.end());
    plan.notes.push_back(
        node.note("the corners are taken in reverse, to fly outside the structure"));
  }
  const std::vector<EastNorth> ring =
      ring_around(corners, length(camera["DistanceToSurface"]), node["polygon"]);
  const int layers = node["Layers"].whole(static_cast<int>(max_mission_items / (ring.size() + 3)));
  const bool is_downward = node.flag_or("StartFromTop", true);
  const double start = height(is_downward ? "StructureHeight" : "ScanBottomAlt");
  const double step = length(camera["AdjustedFootprintFrontal"]) * (is_downward ? -1 : 1);

  const auto fly_to = [&](std::size_t corner, double above_home) {
    plan.mission.push_back(
        area.waypoint(ring[corner % ring.size()], msg::MavFrame::global_relative_alt, above_home));
  };
  constexpr double to_the_right_deg = 90;
  fly_to(0, height("EntranceAltitude"));
  plan.mission.push_back({msg::MavCmd::do_set_roi_wpnext_offset,
                          msg::MavFrame::mission,
                          {0, 0, 0, 0, node["GimbalPitch"].number(), 0, to_the_right_deg}});
  for (int layer = 0; layer < layers; ++layer) {
    const double middle = start + (layer + 0.5) * step;
    fly_to(0, middle);
    plan.mission.push_back(camera_trigger_item(length(camera["AdjustedFootprintSide"]), true));
    for (std::size_t corner = 1; corner <= ring.size(); ++corner) fly_to(corner, middle);
    plan.mission.push_back(camera_trigger_item(0, false));
  }
  plan.mission.push_back({msg::MavCmd::do_set_roi_none, msg::MavFrame::mission});
  fly_to(0, height("EntranceAltitude"));
}

}  // namespace mavloom::service
