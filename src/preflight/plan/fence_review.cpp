#include <fmt/core.h>

#include <algorithm>

#include "preflight/plan/fence_area.hpp"
#include "preflight/plan/reviews.hpp"

namespace mavloom::preflight {
namespace {

void review_heights(PlanUnderReview& review, const autopilot::FenceSetting& fence) {
  const autopilot::VehicleKind kind = review.context.kind;
  if (kind == autopilot::VehicleKind::rover) return;
  for (std::size_t i = 0; i < review.plan.mission.size(); ++i) {
    const autopilot::MissionItem& item = review.plan.mission[i];
    const autopilot::Movement movement = autopilot::movement_of(item.command);
    if (movement == autopilot::Movement::none || movement == autopilot::Movement::return_home ||
        movement == autopilot::Movement::landing || !autopilot::has_global_position(item)) {
      continue;
    }
    // The floor is off for a takeoff and for an approach, so this is no certain breach.
    const double above_home = review.height_in(msg::MavFrame::global_relative_alt, item);
    const bool keeps_height = item.params[6] == 0;
    if (fence.floor_m && above_home <= *fence.floor_m && !keeps_height &&
        movement != autopilot::Movement::takeoff) {
      review.add(Severity::warning, "below_floor", i,
                 fmt::format("is at {:.0f} m, and the fence's floor at {:g} m", above_home,
                             *fence.floor_m));
    }
    const double height = review.height_in(fence.ceiling_frame, item);
    // How high the terrain is under the item is not known here.
    const bool is_exact =
        (autopilot::plain_frame(item.frame) == msg::MavFrame::global_terrain_alt) ==
        (fence.ceiling_frame == msg::MavFrame::global_terrain_alt);
    if (fence.ceiling_m && height >= *fence.ceiling_m) {
      review.add(error_if(is_exact && fence.is_enabled), "above_ceiling", i,
                 fmt::format("is at {:.0f} m, and the fence's ceiling at {:g} m", height,
                             *fence.ceiling_m));
    }
  }
}

}  // namespace

void review_against_fence(PlanUnderReview& review) {
  const service::Plan& plan = review.plan;
  const autopilot::FenceSetting fence =
      review.context.fence.value_or(autopilot::FenceSetting{.is_enabled = true});
  const auto home = review.home ? std::optional(review.home->coordinates) : std::nullopt;
  const FenceArea area(plan.fence, fence, home, review.findings);
  const Severity severity = error_if(fence.is_enabled);
  const std::string_view name = fence.is_enabled ? "the fence" : "the fence, which is off";

  if (home && !area.allows(*home)) {
    review.findings.add(
        std::min(severity, review.severity_by_home()), "home_outside_fence",
        service::MissionType::fence,
        fmt::format("{} is outside {}", review.context.home ? "home" : "the file's home", name));
  }
  for (std::size_t i = 0; i < plan.mission.size(); ++i) {
    const auto place = destination_of(plan.mission[i], review.context.firmware);
    if (place && !area.allows(*place))
      review.add(severity, "outside_fence", i, fmt::format("is outside {}", name));
  }
  for (const Leg& leg : review.legs) {
    if (!area.allows(leg.from) || !area.allows(leg.to) || area.allows_leg(leg.from, leg.to))
      continue;
    review.add(leg.is_from_home ? std::min(severity, review.severity_by_home()) : severity,
               "leg_crosses_fence", leg.index, fmt::format("takes the vehicle across {}", name));
  }
  for (std::size_t i = 0; i < plan.rally.size(); ++i) {
    const auto place = place_of(plan.rally[i]);
    if (!place || area.allows(*place)) continue;
    review.findings.add_item(severity, "outside_fence", service::MissionType::rally, i,
                             fmt::format("is outside {}", name));
  }
  review_heights(review, fence);
}

}  // namespace mavloom::preflight
