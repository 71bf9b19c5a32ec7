#pragma once

#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/service/mission/item.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Items as they travel, numbered, without a target and without `current`.
using WireItems = std::vector<msg::MissionItemInt>;

/// Converts items for sending. An error names the item that cannot be sent.
Result<WireItems> to_wire(const autopilot::MissionItems& items, MissionType type);
autopilot::MissionItems from_wire(const WireItems& items);

/// Fails if an item has a value out of range, or lacks a position that it needs.
Result<> check_item(const autopilot::MissionItem& item);

/// The item in a MISSION_ITEM_INT or the older MISSION_ITEM. It is empty for any other frame, and
/// for an item that would be rounded.
std::optional<msg::MissionItemInt> item_in(wire::Frame frame);
Packet as_float_item(const msg::MissionItemInt& item);

/// From MISSION_REQUEST_INT or the older MISSION_REQUEST.
struct ItemRequest {
  std::uint16_t seq;
  MissionType type;
};
std::optional<ItemRequest> request_in(wire::Frame frame);

}  // namespace mavloom::service
