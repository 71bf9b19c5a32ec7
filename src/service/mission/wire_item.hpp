#pragma once

#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/messages/mission_item_int.hpp"
#include "mavloom/service/mission/item.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Items as they travel, numbered, without a target and without `current`.
using WireItems = std::vector<msg::MissionItemInt>;

/// An error names the item that cannot travel.
Result<WireItems> to_wire(const MissionItems& items, MissionType type);
MissionItems from_wire(const WireItems& items);

/// Why an item makes no sense, if it does not.
Result<> check_item(const MissionItem& item);

/// From MISSION_ITEM_INT or the older MISSION_ITEM. Empty also for one that would be rounded.
std::optional<msg::MissionItemInt> item_in(wire::Frame frame);
Packet as_float_item(const msg::MissionItemInt& item);

/// From MISSION_REQUEST_INT or the older MISSION_REQUEST.
struct ItemRequest {
  std::uint16_t seq;
  MissionType type;
};
std::optional<ItemRequest> request_in(wire::Frame frame);

}  // namespace mavloom::service
