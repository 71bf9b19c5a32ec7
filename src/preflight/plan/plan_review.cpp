#include <cmath>

#include "preflight/plan/reviews.hpp"

namespace mavloom::preflight {

PlanContext context_in_file(const service::Plan& plan) {
  const auto fits = [](int number) { return number >= 0 && number <= UINT8_MAX; };
  if (!fits(plan.firmware_type) || !fits(plan.vehicle_type)) return {};
  const msg::Heartbeat claim{.type = static_cast<msg::MavType>(plan.vehicle_type),
                             .autopilot = static_cast<msg::MavAutopilot>(plan.firmware_type)};
  const autopilot::Firmware firmware = autopilot::likely_firmware(claim);
  if (firmware == autopilot::Firmware::unknown) return {};
  // A quadplane calls itself a plane, so only its commands show what a plan is for.
  autopilot::VehicleKind kind = autopilot::kind_in_missions(firmware, claim.type);
  for (const autopilot::MissionItem& item : plan.mission) {
    const bool hovers =
        item.command == msg::MavCmd::nav_vtol_takeoff || item.command == msg::MavCmd::nav_vtol_land;
    if (hovers && firmware == autopilot::Firmware::plane) kind = autopilot::VehicleKind::vtol;
  }
  return {firmware, kind};
}

double PlanUnderReview::height_in(msg::MavFrame frame, const autopilot::MissionItem& item) const {
  const bool is_above_sea = autopilot::plain_frame(item.frame) == msg::MavFrame::global;
  if (is_above_sea == (frame == msg::MavFrame::global)) return item.params[6];
  const double home_altitude = home ? home->altitude : std::nan("");
  return item.params[6] + (is_above_sea ? -home_altitude : home_altitude);
}

std::vector<PlanFinding> review_plan(const service::Plan& plan, const PlanContext& context) {
  std::optional<autopilot::GeoPosition> home = context.home;
  if (const auto planned = plan.home ? place_of(*plan.home) : std::nullopt; planned && !home) {
    const double altitude = plan.home->params[6];
    home = {*planned, altitude == 0 ? std::nan("") : altitude};
  }
  PlanUnderReview review{plan, context, home,
                         legs_of(plan.mission, context.firmware,
                                 home ? std::optional(home->coordinates) : std::nullopt),
                         PlanFindings(plan)};
  review_sequence(review);
  review_places(review);
  review_against_fence(review);
  return std::move(review.findings).take();
}

}  // namespace mavloom::preflight
