#include "mavloom/autopilot/mission_storage.hpp"

#include <cmath>

#include "autopilot/mission/mission_fields.hpp"
#include "mavloom/autopilot/command.hpp"
#include "mavloom/autopilot/command_params.hpp"

namespace mavloom::autopilot {
namespace {

// MAV_ROI_LOCATION, in the first parameter of DO_SET_ROI.
constexpr double roi_at_location = 3;

// ArduPilot refuses NaN nearly everywhere. To it, a position of 0, 0 means "where you are".
void write_unset_as_zero(const ItemFields& fields, MissionItem& item) {
  const bool has_no_place =
      has_position(item.command) && std::isnan(item.params[4]) && std::isnan(item.params[5]);
  const bool is_yaw_allowed =
      item.command == msg::MavCmd::nav_waypoint || item.command == msg::MavCmd::nav_takeoff;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!std::isnan(item.params[i]) || (i == 3 && is_yaw_allowed)) continue;
    const bool is_optional = fields[i] == ItemField::none || fields[i] == ItemField::flag ||
                             fields[i] == ItemField::side;
    if (is_optional || (has_no_place && (i == 4 || i == 5))) item.params[i] = 0;
  }
}

MissionItem as_ardupilot_reports(MissionType type, MissionItem item) {
  const bool keeps_frame = type != MissionType::fence && has_global_position(item);
  item.frame = keeps_frame ? plain_frame(item.frame) : msg::MavFrame::global;
  item.autocontinue = type == MissionType::mission;
  if (type == MissionType::mission && has_position(item.command)) {
    const float centimetres = std::trunc(static_cast<float>(item.params[6]) * 100);
    item.params[6] = centimetres * 0.01F;
  }
  return item;
}

MissionItem as_px4_reports(MissionType type, MissionItem item) {
  using enum msg::MavFrame;
  if (item.command == msg::MavCmd::condition_delay) item.command = msg::MavCmd::nav_delay;
  if (item.command == msg::MavCmd::nav_roi) item.command = msg::MavCmd::do_set_roi;
  if (item.frame == mission) return item;
  // PX4 does not store whether the height of a fence item is above home.
  const bool is_fence = type == MissionType::fence;
  const bool is_relative = !is_fence && plain_frame(item.frame) == global_relative_alt;
  item.frame = is_relative ? global_relative_alt_int : global_int;
  item.autocontinue = item.autocontinue && !is_fence;
  return item;
}

}  // namespace

MissionItem item_to_send(const MissionTraits& traits, MissionItem item) {
  const bool is_px4 = traits.family == Family::px4;
  for (std::size_t i = 0; i < item.params.size(); ++i) {
    double& param = item.params[i];
    if (uses_param(item.command, i)) continue;
    // ArduPilot refuses NaN, PX4 refuses a stray value, and no link carries a fraction in 5 and 6.
    if (std::isnan(param) ? traits.family == Family::ardupilot : is_px4 || i == 4 || i == 5)
      param = 0;
  }
  if (is_px4 && !has_position(item.command)) {
    MissionItem action = item;
    action.frame = msg::MavFrame::mission;
    if (fields_of(traits, MissionType::mission, action)) return action;
  }
  if (traits.family == Family::ardupilot) {
    if (const auto fields = fields_of(traits, MissionType::mission, item))
      write_unset_as_zero(*fields, item);
  }
  return item;
}

msg::MavMissionResult answer_to_item(const MissionTraits& traits, MissionType type,
                                     const MissionItem& item) {
  using enum msg::MavMissionResult;
  if (traits.family == Family::other) return accepted;
  const bool is_px4 = traits.family == Family::px4;
  const bool has_frame = item.frame != msg::MavFrame::mission;
  MissionItem placed = item;
  if (is_px4) placed.command = msg::MavCmd::nav_waypoint;  // PX4 checks every item's frame.
  if (has_frame && has_position(placed.command) && !has_global_position(placed))
    return unsupported_frame;
  if (is_px4 && plain_frame(item.frame) == msg::MavFrame::global_terrain_alt)
    return unsupported_frame;
  if (!fields_of(traits, type, item)) return unsupported;
  for (std::size_t i = 0; is_px4 && i < item.params.size(); ++i) {
    if (!uses_param(item.command, i) && std::abs(item.params[i]) > 0)
      return static_cast<msg::MavMissionResult>(static_cast<std::size_t>(invalid_param1) + i);
  }
  return accepted;
}

MissionItem item_as_reported(const MissionTraits& traits, MissionType type, MissionItem item) {
  const auto fields = fields_of(traits, type, item);
  if (!fields) return item;
  for (std::size_t i = 0; i < fields->size(); ++i)
    item.params[i] = stored_in((*fields)[i], item.params[i]);
  return traits.family == Family::px4 ? as_px4_reports(type, item)
                                      : as_ardupilot_reports(type, item);
}

MissionItem item_as_meant(const MissionTraits& traits, MissionItem reported) {
  if (traits.family != Family::px4) return reported;
  auto& params = reported.params;
  // Stations give a return point's height above home, and PX4 reports every fence above the sea.
  if (reported.command == msg::MavCmd::nav_fence_return_point)
    reported.frame = msg::MavFrame::global_relative_alt_int;
  if (reported.command == msg::MavCmd::do_jump && params[1] == stored_in(ItemField::jump_count, -1))
    params[1] = -1;
  const bool is_somewhere = std::abs(params[4]) + std::abs(params[5]) > 0;
  if (reported.command == msg::MavCmd::do_set_roi && has_global_position(reported) && is_somewhere)
    params[0] = roi_at_location;
  return reported;
}

}  // namespace mavloom::autopilot
