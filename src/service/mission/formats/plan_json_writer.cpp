#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "mavloom/service/command/command.hpp"
#include "service/mission/formats/formats.hpp"

namespace mavloom::service {
namespace {

using Json = nlohmann::json;
using msg::MavCmd;
using msg::MavFrame;

Json position_json(const autopilot::MissionItem& item, bool with_altitude) {
  Json position = Json::array({item.params[4], item.params[5]});
  if (with_altitude) position.push_back(item.params[6]);
  return position;
}

// This gives the item's position with its height above home, if that is known.
std::optional<Json> place_above_home(autopilot::MissionItem item,
                                     const std::optional<autopilot::MissionItem>& home) {
  const MavFrame frame = autopilot::plain_frame(item.frame);
  if (frame == MavFrame::global_relative_alt) return position_json(item, true);
  if (frame != MavFrame::global || !home || !(std::abs(home->params[6]) > 0)) return std::nullopt;
  item.params[6] = std::round((item.params[6] - home->params[6]) * 1000) / 1000;
  return position_json(item, true);
}

Json simple_item_json(const autopilot::MissionItem& item, std::size_t number) {
  const MavFrame frame = autopilot::plain_frame(item.frame);
  Json json = {{"type", "SimpleItem"},
               {"doJumpId", number},
               {"command", static_cast<unsigned>(item.command)},
               {"frame", static_cast<unsigned>(frame)},
               {"params", item.params},
               {"autoContinue", item.autocontinue}};
  // Without these keys, QGroundControl takes every frame but 3 for "above sea level".
  if (frame == MavFrame::global_terrain_alt && has_global_position(item)) {
    constexpr int terrain_frame_mode = 4;
    json["AltitudeMode"] = terrain_frame_mode;
    json["Altitude"] = item.params[6];
    json["AMSLAltAboveTerrain"] = nullptr;
  }
  return json;
}

tl::unexpected<Error> has_no_place(MissionType type, std::size_t index,
                                   const autopilot::MissionItem& item, std::string_view why) {
  return fail(ErrorCode::unsupported,
              fmt::format("a .plan has no place for {} item {}, {}{}", list_name(type), index,
                          command_name(item.command), why));
}

Result<Json> fence_json(const autopilot::MissionItems& fence,
                        const std::optional<autopilot::MissionItem>& home) {
  Json json = {{"version", 2}, {"polygons", Json::array()}, {"circles", Json::array()}};
  for (std::size_t i = 0; i < fence.size();) {
    const autopilot::MissionItem& item = fence[i];
    const MavCmd command = item.command;
    const bool is_inclusion = command == MavCmd::nav_fence_polygon_vertex_inclusion ||
                              command == MavCmd::nav_fence_circle_inclusion;
    if (command == MavCmd::nav_fence_polygon_vertex_inclusion ||
        command == MavCmd::nav_fence_polygon_vertex_exclusion) {
      Json corners = Json::array();
      while (i < fence.size() && fence[i].command == command &&
             static_cast<double>(corners.size()) < item.params[0]) {
        corners.push_back(position_json(fence[i++], false));
      }
      if (corners.size() < 3 || static_cast<double>(corners.size()) != item.params[0]) {
        return has_no_place(MissionType::fence, i - corners.size(), item,
                            ", whose polygon lacks corners");
      }
      json["polygons"].push_back(
          {{"version", 1}, {"inclusion", is_inclusion}, {"polygon", corners}});
      continue;
    }
    if (command == MavCmd::nav_fence_circle_inclusion ||
        command == MavCmd::nav_fence_circle_exclusion) {
      const Json circle = {{"center", position_json(item, false)}, {"radius", item.params[0]}};
      json["circles"].push_back({{"version", 1}, {"inclusion", is_inclusion}, {"circle", circle}});
    } else if (command == MavCmd::nav_fence_return_point && !json.contains("breachReturn") &&
               (item.params[6] == 0 || place_above_home(item, home))) {
      // ArduPilot keeps no height for the return point, and reports 0 above sea level.
      json["breachReturn"] =
          item.params[6] == 0 ? position_json(item, true) : *place_above_home(item, home);
    } else {
      return has_no_place(MissionType::fence, i, item, "");
    }
    ++i;
  }
  return json;
}

}  // namespace

Result<std::string> to_plan_json(const Plan& plan) {
  const Result<Json> fence = fence_json(plan.fence, plan.home);
  if (!fence) return fail(fence.error());
  Json points = Json::array();
  for (const autopilot::MissionItem& item : plan.rally) {
    const auto place = place_above_home(item, plan.home);
    if (item.command != MavCmd::nav_rally_point || !place) {
      return has_no_place(MissionType::rally, points.size(), item,
                          ", whose altitude is not above home");
    }
    points.push_back(*place);
  }
  Json items = Json::array();
  for (const autopilot::MissionItem& item : plan.mission)
    items.push_back(simple_item_json(item, items.size() + 1));
  const Json mission = {{"version", 2},
                        {"firmwareType", plan.firmware_type},
                        {"vehicleType", plan.vehicle_type},
                        {"cruiseSpeed", plan.cruise_speed},
                        {"hoverSpeed", plan.hover_speed},
                        {"plannedHomePosition", position_json(home_of(plan), true)},
                        {"items", items}};
  const Json root = {{"fileType", "Plan"},
                     {"version", 1},
                     {"groundStation", "QGroundControl"},
                     {"mission", mission},
                     {"geoFence", *fence},
                     {"rallyPoints", {{"version", 2}, {"points", points}}}};
  return root.dump(4) + '\n';
}

}  // namespace mavloom::service
