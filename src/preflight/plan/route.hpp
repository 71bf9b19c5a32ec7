#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "mavloom/autopilot/mission_commands.hpp"
#include "mavloom/autopilot/mission_item.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"

// Where a mission leads. Its items are a plan's: without home, and with jumps that count from 1.
namespace mavloom::preflight {

/// The item's position. It is empty if that is unset, 0°N 0°E, or not on Earth.
std::optional<autopilot::Coordinates> place_of(const autopilot::MissionItem& item);

/// Where the item takes the vehicle. It is empty for an action, and for one that stays in place.
std::optional<autopilot::Coordinates> destination_of(const autopilot::MissionItem& item,
                                                     autopilot::Firmware firmware);

bool is_jump(const autopilot::MissionItem& item);

/// The index at which the jump at `index` goes on, if the mission has that item or tag.
std::optional<std::size_t> jump_target(const autopilot::MissionItems& items, std::size_t index);

struct Leg {
  autopilot::Coordinates from;
  autopilot::Coordinates to;
  std::size_t index = 0;  ///< Of the item that it leads to, or of the jump that makes it.
  bool is_from_home = false;
};

/// The straight lines that the mission flies, with those of its jumps. The way back of a return is
/// left out, as the autopilot chooses that.
std::vector<Leg> legs_of(const autopilot::MissionItems& items, autopilot::Firmware firmware,
                         std::optional<autopilot::Coordinates> home);

/// What a flight from the first item does first and last.
struct RouteEnds {
  std::optional<std::size_t> first_move;
  std::optional<std::size_t> last_move;
  bool is_endless = false;  ///< A jump repeats for ever.
};

RouteEnds ends_of(const autopilot::MissionItems& items);

}  // namespace mavloom::preflight
