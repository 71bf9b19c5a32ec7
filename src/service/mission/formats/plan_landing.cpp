#include "service/mission/formats/plan_patterns.hpp"

namespace mavloom::service {

void append_landing_pattern(const PlanNode& node, msg::MavCmd land, Plan& plan) {
  using msg::MavCmd;
  using msg::MavFrame;
  const double unset = std::nan("");
  const auto act = [&](MavCmd command, const std::array<double, 7>& params) {
    plan.mission.push_back({command, MavFrame::mission, params});
  };
  // The first version gives each of the two heights a frame of its own.
  const auto point = [&](const char* key, const char* own_frame_key, MavCmd command) {
    const char* frame_key = node.has(own_frame_key) ? own_frame_key : "altitudesAreRelative";
    if (!node.has(frame_key)) node.refuse("'altitudesAreRelative' is missing");
    if (std::isnan(node[key].numbers(3, 3)[2])) node[key].refuse("expected a height");
    return node[key].point(
        command, node.flag_or(frame_key, true) ? MavFrame::global_relative_alt : MavFrame::global);
  };

  // Without a position, ArduPilot takes that of the next item, and PX4 wants none.
  act(MavCmd::do_land_start, {});
  if (node.flag_or("useDoChangeSpeed", false)) {
    constexpr double airspeed = 0;
    constexpr double same_throttle = -1;
    act(MavCmd::do_change_speed,
        {airspeed, node["finalApproachSpeed"].number_between(0, 1000), same_throttle});
  }
  if (node.flag_or("stopTakingPhotos", false)) {
    act(MavCmd::do_set_cam_trigg_dist, {});
    act(MavCmd::image_stop_capture, {0, unset, unset, unset, unset, unset, unset});
  }
  if (node.flag_or("stopVideoPhotos", false))
    act(MavCmd::video_stop_capture, {0, unset, unset, unset, unset, unset, unset});

  autopilot::MissionItem approach =
      point(node.has("loiterCoordinate") && !node.has("landingApproachCoordinate")
                ? "loiterCoordinate"
                : "landingApproachCoordinate",
            "loiterAltitudeRelative", MavCmd::nav_waypoint);
  approach.params[3] = unset;
  if (node.flag_or("useLoiterToAlt", true)) {
    const double radius = node["loiterRadius"].number();
    approach.command = MavCmd::nav_loiter_to_alt;
    approach.params[0] = 1;  // It leaves the circle only when it heads for the landing point.
    approach.params[1] = node.flag_or("loiterClockwise", true) ? radius : -radius;
    approach.params[3] = 1;  // It then follows the tangent.
  }
  plan.mission.push_back(approach);
  plan.mission.push_back(point("landCoordinate", "landAltitudeRelative", land));
  if (land == MavCmd::nav_vtol_land) plan.mission.back().params[3] = unset;
}

}  // namespace mavloom::service
