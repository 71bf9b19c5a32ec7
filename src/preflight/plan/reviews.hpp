#pragma once

#include "preflight/plan/findings.hpp"
#include "preflight/plan/route.hpp"

namespace mavloom::preflight {

/// What each part of a review works on.
struct PlanUnderReview {
  const service::Plan& plan;
  const PlanContext& context;
  /// The vehicle's, or else the plan's. Its altitude is NaN where a file gives none.
  std::optional<autopilot::GeoPosition> home;
  std::vector<Leg> legs;
  PlanFindings findings;

  /// How grave a fault is that rests on `home`.
  Severity severity_by_home() const { return error_if(context.home.has_value()); }

  /// The item's height in another frame, or NaN. The ground is taken to be as high as home.
  double height_in(msg::MavFrame frame, const autopilot::MissionItem& item) const;

  void add(Severity severity, std::string_view code, std::size_t index, std::string_view text) {
    findings.add_item(severity, code, service::MissionType::mission, index, text);
  }
};

/// Commands, jumps, and how the mission begins and ends.
void review_sequence(PlanUnderReview& review);
/// Positions, distances and heights.
void review_places(PlanUnderReview& review);
void review_against_fence(PlanUnderReview& review);

}  // namespace mavloom::preflight
