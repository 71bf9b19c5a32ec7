#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/flight_settings.hpp"
#include "mavloom/autopilot/vehicle_state.hpp"
#include "mavloom/service/mission/plan.hpp"

// Is a plan sound? Nothing here talks to a vehicle.
namespace mavloom::preflight {

/// What a plan is judged against. What is unknown or empty is not judged, or draws only warnings.
struct PlanContext {
  autopilot::Firmware firmware = autopilot::Firmware::unknown;
  autopilot::VehicleKind kind = autopilot::VehicleKind::unknown;
  /// The vehicle's own home. Without it the plan's is used, which only draws warnings, since no
  /// vehicle takes its home from a file.
  std::optional<autopilot::GeoPosition> home;
  /// Without it, the plan's fence is taken to be on.
  std::optional<autopilot::FenceSetting> fence;
  autopilot::MissionSetting demands;
  /// The mission must begin on the ground. That is not known of a file alone.
  bool starts_on_ground = false;
};

/// The firmware and the airframe that a .plan names. Other files name none.
PlanContext context_in_file(const service::Plan& plan);

struct PlanFinding {
  bool is_error = false;  ///< Otherwise it is a warning.
  /// The same for each finding of a kind, such as "no_takeoff". docs/missions.md lists them.
  std::string_view code;
  service::MissionType list = service::MissionType::mission;
  /// The items concerned, counted from 1, without home. `text` describes the first.
  std::vector<std::size_t> items;
  std::string text;
};

/// Errors come first. Items with the same fault share one finding.
std::vector<PlanFinding> review_plan(const service::Plan& plan, const PlanContext& context);

}  // namespace mavloom::preflight
