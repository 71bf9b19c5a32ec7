#include "service/mission/wire_item.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "mavloom/autopilot/mission_storage.hpp"
#include "mavloom/messages/mission_item.hpp"
#include "mavloom/messages/mission_request.hpp"
#include "mavloom/messages/mission_request_int.hpp"
#include "service/command/coordinates.hpp"

namespace mavloom::service {

std::string_view list_name(MissionType type) {
  if (type == MissionType::fence) return "fence";
  return type == MissionType::rally ? "rally" : "mission";
}

Result<> check_item(const autopilot::MissionItem& item) {
  const auto& params = item.params;
  for (const double param : params) {
    if (std::abs(param) > FLT_MAX)
      return fail(ErrorCode::invalid_argument, fmt::format("{} is too large", param));
  }
  if (has_global_position(item)) {
    if (std::abs(params[4]) > 90)
      return fail(ErrorCode::invalid_argument,
                  fmt::format("the latitude {} is beyond 90 degrees", params[4]));
    if (std::abs(params[5]) > 180)
      return fail(ErrorCode::invalid_argument,
                  fmt::format("the longitude {} is beyond 180 degrees", params[5]));
  }
  const bool marks_a_place = (item.command >= msg::MavCmd::nav_fence_return_point &&
                              item.command <= msg::MavCmd::nav_fence_circle_exclusion) ||
                             item.command == msg::MavCmd::nav_rally_point;
  if (marks_a_place && std::isnan(params[4] + params[5]))
    return fail(ErrorCode::invalid_argument, "the position is missing");
  const double scale = coordinate_scale(item.command, item.frame);
  if (to_scaled(params[4], scale) && to_scaled(params[5], scale)) return {};
  return fail(ErrorCode::invalid_argument,
              fmt::format("{}, {} is out of range", params[4], params[5]));
}

Result<WireItems> to_wire(const autopilot::MissionItems& items, MissionType type) {
  if (items.size() > max_mission_items)
    return fail(ErrorCode::limit_exceeded, "a list holds at most 65,535 items");
  WireItems sent;
  sent.reserve(items.size());
  for (const autopilot::MissionItem& item : items) {
    const Result<> checked = check_item(item).and_then(
        [&] { return check_scaled(item.command, item.frame, item.params); });
    if (!checked)
      return fail(checked.error().code,
                  fmt::format("item {}: {}", sent.size(), checked.error().message));
    sent.push_back({.seq = static_cast<std::uint16_t>(sent.size()),
                    .frame = item.frame,
                    .command = item.command,
                    .autocontinue = static_cast<std::uint8_t>(item.autocontinue),
                    .mission_type = type});
    put_params(item.params, sent.back());
  }
  return sent;
}

autopilot::MissionItems from_wire(const WireItems& items) {
  autopilot::MissionItems read;
  read.reserve(items.size());
  for (const msg::MissionItemInt& item : items) {
    read.push_back({item.command, item.frame, params_of(item), item.autocontinue != 0});
  }
  return read;
}

std::optional<msg::MissionItemInt> item_in(wire::Frame frame) {
  if (frame.is<msg::MissionItemInt>()) return frame.as<msg::MissionItemInt>();
  const auto old = frame.as<msg::MissionItem>();
  if (!old) return std::nullopt;
  msg::MissionItemInt item{old->target_system, old->target_component, old->seq,         old->frame,
                           old->command,       old->current,          old->autocontinue};
  item.mission_type = old->mission_type;
  const autopilot::MissionItem given{
      old->command,
      old->frame,
      {old->param1, old->param2, old->param3, old->param4, old->x, old->y, old->z}};
  const bool fits = put_params(autopilot::item_to_send({}, given).params, item);
  return fits ? std::optional(item) : std::nullopt;
}

Packet as_float_item(const msg::MissionItemInt& item) {
  const auto params = params_of(item);
  return msg::MissionItem{item.target_system,
                          item.target_component,
                          item.seq,
                          item.frame,
                          item.command,
                          item.current,
                          item.autocontinue,
                          item.param1,
                          item.param2,
                          item.param3,
                          item.param4,
                          static_cast<float>(params[4]),
                          static_cast<float>(params[5]),
                          item.z,
                          item.mission_type};
}

std::optional<ItemRequest> request_in(wire::Frame frame) {
  if (const auto m = frame.as<msg::MissionRequestInt>())
    return ItemRequest{m->seq, m->mission_type};
  if (const auto m = frame.as<msg::MissionRequest>()) return ItemRequest{m->seq, m->mission_type};
  return std::nullopt;
}

}  // namespace mavloom::service
