#include <fmt/core.h>

#include <algorithm>

#include "mavloom/autopilot/status.hpp"
#include "preflight/plan/reviews.hpp"

namespace mavloom::preflight {
namespace {

using autopilot::Movement;
using autopilot::VehicleKind;

bool has_movement(const autopilot::MissionItems& items, Movement movement) {
  return std::ranges::any_of(items, [&](const autopilot::MissionItem& item) {
    return autopilot::movement_of(item.command) == movement;
  });
}

void review_commands(PlanUnderReview& review) {
  const autopilot::MissionItems& items = review.plan.mission;
  const PlanContext& context = review.context;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const msg::MavCmd command = items[i].command;
    if (autopilot::ignores_in_mission(context.firmware, context.kind, command)) {
      // Without an action the route stays the same.
      review.add(error_if(autopilot::movement_of(command) != Movement::none), "not_flown", i,
                 fmt::format("is not flown by this {}", autopilot::to_string(context.kind)));
    }
    if (command >= msg::MavCmd::nav_fence_return_point && command <= msg::MavCmd::nav_rally_point) {
      review.add(Severity::warning, "wrong_list", i,
                 "is a fence or rally item, which has no effect in a mission");
    }
    if (!is_jump(items[i])) continue;
    const auto target = jump_target(items, i);
    if (target == i) review.add(Severity::error, "bad_jump", i, "jumps to itself");
    if (target) continue;
    review.add(Severity::error, "bad_jump", i,
               command == msg::MavCmd::do_jump
                   ? fmt::format("jumps to item {:g}, but the items are 1 to {}",
                                 items[i].params[0], items.size())
                   : fmt::format("jumps to tag {:g}, which no item has", items[i].params[0]));
  }
}

void review_start(PlanUnderReview& review, std::size_t first_move) {
  const autopilot::MissionItems& items = review.plan.mission;
  const PlanContext& context = review.context;
  if (autopilot::movement_of(items[first_move].command) == Movement::takeoff) return;
  const bool has_takeoff = has_movement(items, Movement::takeoff);
  const bool is_demanded =
      context.demands.needs_takeoff ||
      (context.demands.needs_both_or_neither && has_movement(items, Movement::landing));
  if (has_takeoff && autopilot::needs_takeoff_first(context.firmware)) {
    review.add(Severity::error, "no_takeoff", first_move,
               "comes before the takeoff, so the autopilot refuses the mission");
  } else if (is_demanded) {
    review.add(Severity::error, "no_takeoff", first_move,
               "comes first, and this vehicle is set to refuse a mission without a takeoff");
  } else if (autopilot::needs_takeoff_item(context.firmware)) {
    review.add(error_if(context.starts_on_ground), "no_takeoff", first_move,
               "comes first, and this vehicle cannot begin a mission on the ground without a "
               "takeoff");
  } else if (context.kind != VehicleKind::multicopter && context.kind != VehicleKind::helicopter) {
    review.add(Severity::warning, "no_takeoff", first_move,
               "comes first, with no takeoff before it; a plane or an ArduPilot copter must then "
               "be in the air already");
  }
}

void review_ending(PlanUnderReview& review, const RouteEnds& ends) {
  const autopilot::MissionItems& items = review.plan.mission;
  const PlanContext& context = review.context;
  const bool has_landing = has_movement(items, Movement::landing);
  const Movement last = autopilot::movement_of(items[*ends.last_move].command);
  const auto add = [&](Severity severity, std::string_view text) {
    review.add(severity, "no_landing", *ends.last_move, text);
  };
  const bool is_demanded =
      context.demands.needs_landing ||
      (context.demands.needs_both_or_neither && has_movement(items, Movement::takeoff));
  if (is_demanded && !has_landing) {
    add(Severity::error,
        "comes last, and this vehicle is set to refuse a mission without a landing");
  } else if (ends.is_endless) {
    add(Severity::warning, "is in a loop that never ends, so the mission does not land by itself");
  } else if (last == Movement::return_home && context.kind == VehicleKind::plane && !has_landing) {
    add(Severity::warning, "comes last, so a plane circles over home until it is landed");
  } else if (last != Movement::landing && last != Movement::return_home) {
    add(Severity::warning,
        "comes last, so an aircraft stays in the air; add a landing or a return");
  }
}

}  // namespace

void review_sequence(PlanUnderReview& review) {
  if (review.plan.mission.empty()) return;
  review_commands(review);
  const RouteEnds ends = ends_of(review.plan.mission);
  if (!ends.first_move) {
    return review.findings.add(Severity::warning, "no_route", service::MissionType::mission,
                               "the mission reaches no item that moves the vehicle");
  }
  const VehicleKind kind = review.context.kind;
  if (kind == VehicleKind::rover || kind == VehicleKind::submarine) return;
  review_start(review, *ends.first_move);
  review_ending(review, ends);
}

}  // namespace mavloom::preflight
