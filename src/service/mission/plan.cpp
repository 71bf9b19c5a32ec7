#include <algorithm>
#include <cmath>
#include <limits>

#include "service/command/coordinates.hpp"
#include "service/mission/formats/formats.hpp"

namespace mavloom::service {
namespace {

void shift_jumps(autopilot::MissionItems& items, int by) {
  for (autopilot::MissionItem& item : items) {
    if (item.command == msg::MavCmd::do_jump) item.params[0] = std::max(item.params[0] + by, 0.0);
  }
}

}  // namespace

const autopilot::MissionItems& Plan::list(MissionType type) const {
  if (type == MissionType::fence) return fence;
  return type == MissionType::rally ? rally : mission;
}

autopilot::MissionItems& Plan::list(MissionType type) {
  return const_cast<autopilot::MissionItems&>(std::as_const(*this).list(type));
}

autopilot::MissionItem home_of(const Plan& plan) {
  if (plan.home) return *plan.home;
  autopilot::MissionItem home{msg::MavCmd::nav_waypoint, msg::MavFrame::global};
  for (const MissionType type : mission_types) {
    for (const autopilot::MissionItem& item : plan.list(type)) {
      const auto& params = item.params;
      const bool is_somewhere = std::abs(params[4]) + std::abs(params[5]) > 0;
      if (!has_global_position(item) || !is_somewhere) continue;
      home.params = {0, 0, 0, 0, params[4], params[5], 0};
      return home;
    }
  }
  return home;
}

autopilot::MissionItem with_unset_restored(autopilot::MissionItem item) {
  constexpr double least_integer = std::numeric_limits<std::int32_t>::min();
  const double scale = coordinate_scale(item.command, item.frame);
  for (double* param : {&item.params[4], &item.params[5]}) {
    if (*param == least_integer || *param == least_integer / scale) *param = std::nan("");
  }
  return item;
}

autopilot::MissionItems items_for_vehicle(const Plan& plan, MissionType type, HomeItem home) {
  autopilot::MissionItems items = plan.list(type);
  if (type != MissionType::mission) return items;
  if (home == HomeItem::absent) {
    shift_jumps(items, -1);
    return items;
  }
  items.insert(items.begin(), home_of(plan));
  items.front().command = msg::MavCmd::nav_waypoint;  // ArduPilot refuses a file's command 0.
  for (double& param : items.front().params) param = std::isnan(param) ? 0 : param;
  return items;
}

void take_from_vehicle(Plan& plan, MissionType type, autopilot::MissionItems items, HomeItem home) {
  for (autopilot::MissionItem& item : items) item.frame = autopilot::plain_frame(item.frame);
  if (type == MissionType::mission && home == HomeItem::absent) shift_jumps(items, 1);
  if (type == MissionType::mission && home == HomeItem::first && !items.empty()) {
    plan.home = items.front();
    items.erase(items.begin());
  }
  plan.list(type) = std::move(items);
}

Result<> append_polygon(std::vector<autopilot::Coordinates> corners, bool is_inclusion,
                        autopilot::MissionItems& fence) {
  const auto is_same = [](autopilot::Coordinates a, autopilot::Coordinates b) {
    return a.latitude == b.latitude && a.longitude == b.longitude;
  };
  corners.erase(std::unique(corners.begin(), corners.end(), is_same), corners.end());
  if (corners.size() > 1 && is_same(corners.front(), corners.back())) corners.pop_back();
  if (corners.size() < 3) return fail(ErrorCode::invalid_data, "a polygon needs three corners");
  if (fence.size() + corners.size() > max_mission_items)
    return fail(ErrorCode::limit_exceeded, "there are over 65,535 items");
  const msg::MavCmd command = is_inclusion ? msg::MavCmd::nav_fence_polygon_vertex_inclusion
                                           : msg::MavCmd::nav_fence_polygon_vertex_exclusion;
  const auto count = static_cast<double>(corners.size());
  for (const auto& [latitude, longitude] : corners)
    fence.push_back({command, msg::MavFrame::global, {count, 0, 0, 0, latitude, longitude, 0}});
  return {};
}

}  // namespace mavloom::service
