#include "preflight/plan/route.hpp"

#include <algorithm>
#include <cmath>

namespace mavloom::preflight {
namespace {

using autopilot::Movement;

bool repeats_for_ever(const autopilot::MissionItem& jump) { return jump.params[1] < 0; }

bool ends_route(Movement movement) {
  return movement == Movement::return_home || movement == Movement::endless_loiter;
}

}  // namespace

std::optional<autopilot::Coordinates> place_of(const autopilot::MissionItem& item) {
  const autopilot::Coordinates place{item.params[4], item.params[5]};
  const bool is_on_earth = std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 180;
  return is_on_earth && !place.is_zero() ? std::optional(place) : std::nullopt;
}

std::optional<autopilot::Coordinates> destination_of(const autopilot::MissionItem& item,
                                                     autopilot::Firmware firmware) {
  const Movement movement = autopilot::movement_of(item.command);
  const bool moves_there = movement == Movement::takeoff
                               ? autopilot::flies_to_takeoff_position(firmware)
                               : movement != Movement::none && movement != Movement::return_home;
  return moves_there && autopilot::has_global_position(item) ? place_of(item) : std::nullopt;
}

bool is_jump(const autopilot::MissionItem& item) {
  return item.command == msg::MavCmd::do_jump || item.command == msg::MavCmd::do_jump_tag;
}

std::optional<std::size_t> jump_target(const autopilot::MissionItems& items, std::size_t index) {
  const double target = items[index].params[0];
  if (items[index].command == msg::MavCmd::do_jump) {
    if (!(target >= 1 && target <= static_cast<double>(items.size()))) return std::nullopt;
    return static_cast<std::size_t>(target) - 1;
  }
  const auto tag = std::ranges::find_if(items, [&](const autopilot::MissionItem& item) {
    return item.command == msg::MavCmd::jump_tag && item.params[0] == target;
  });
  if (tag == items.end()) return std::nullopt;
  return static_cast<std::size_t>(tag - items.begin());
}

std::vector<Leg> legs_of(const autopilot::MissionItems& items, autopilot::Firmware firmware,
                         std::optional<autopilot::Coordinates> home) {
  // For each item, the first destination from there on.
  std::vector<std::optional<autopilot::Coordinates>> next(items.size() + 1);
  for (std::size_t i = items.size(); i-- > 0;) {
    next[i] = destination_of(items[i], firmware);
    const bool leads_elsewhere = ends_route(autopilot::movement_of(items[i].command)) ||
                                 (is_jump(items[i]) && repeats_for_ever(items[i]));
    if (!next[i] && !leads_elsewhere) next[i] = next[i + 1];
  }
  std::vector<Leg> legs;
  std::optional<autopilot::Coordinates> at = home;
  bool is_at_home = true;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (const auto place = destination_of(items[i], firmware)) {
      if (at) legs.push_back({*at, *place, i, is_at_home});
      at = place;
      is_at_home = false;
    } else if (is_jump(items[i])) {
      const auto target = jump_target(items, i);
      if (at && target && next[*target]) legs.push_back({*at, *next[*target], i, is_at_home});
      if (repeats_for_ever(items[i])) at.reset();
    }
    if (ends_route(autopilot::movement_of(items[i].command))) at.reset();
  }
  return legs;
}

// A jump that repeats a number of times is followed only if it leads forward: one that leads back
// comes to the next item in the end.
RouteEnds ends_of(const autopilot::MissionItems& items) {
  RouteEnds ends;
  std::vector<bool> was_visited(items.size());
  for (std::size_t i = 0; i < items.size();) {
    ends.is_endless = was_visited[i];
    if (ends.is_endless) break;
    was_visited[i] = true;
    const Movement movement = autopilot::movement_of(items[i].command);
    if (movement != Movement::none) ends.last_move = i;
    if (!ends.first_move) ends.first_move = ends.last_move;
    if (ends_route(movement)) break;
    const auto target = is_jump(items[i]) ? jump_target(items, i) : std::nullopt;
    const bool jumps =
        target && (repeats_for_ever(items[i]) || (*target > i && items[i].params[1] > 0));
    i = jumps ? *target : i + 1;
  }
  return ends;
}

}  // namespace mavloom::preflight
