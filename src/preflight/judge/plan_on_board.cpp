#include <fmt/format.h>

#include <algorithm>

#include "mavloom/preflight/plan_review.hpp"
#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {
namespace {

void add_plan_findings(ItemBuilder& item, const std::vector<PlanFinding>& findings, bool of_fence,
                       const char* remedy) {
  for (const PlanFinding& finding : findings) {
    if ((finding.list == service::MissionType::fence) == of_fence)
      item.add(finding.is_error ? CheckState::fail : CheckState::warning, finding.text,
               finding.is_error ? remedy : "");
  }
}

// A vehicle that is set up without a GPS may never have one.
CheckState state_without_home(const Survey& survey) {
  return survey.settings.value.has_gps == false ? CheckState::warning : CheckState::unknown;
}

void judge_fence(const Survey& survey, const std::vector<PlanFinding>& findings, ItemBuilder item) {
  const std::optional<autopilot::FenceSetting>& fence = survey.settings.value.fence;
  if (!fence) return item.add_unread_settings(survey);
  if (!survey.plan)
    return item.add(CheckState::unknown, "it could not be read: " + survey.plan.message, ask_again);
  const std::size_t stored = survey.plan.value.fence.size();
  std::vector<std::string> parts;
  if (stored > 0 && fence->uses_stored_shapes) parts.push_back(fmt::format("{} items", stored));
  if (fence->radius_m) parts.push_back(fmt::format("{:g} m around home", *fence->radius_m));
  if (fence->ceiling_m) parts.push_back(fmt::format("a ceiling at {:g} m", *fence->ceiling_m));
  if (fence->floor_m) parts.push_back(fmt::format("a floor at {:g} m", *fence->floor_m));
  if (!fence->is_enabled || parts.empty()) {
    item.add(CheckState::warning,
             stored > 0 ? fmt::format("{} items are stored, but they are not in force", stored)
                        : "no fence is in force",
             fence->how_to_enable);
  } else {
    item.add(CheckState::pass, fmt::format("{}", fmt::join(parts, ", ")));
    add_failsafe(item, "on a breach", fence->breach);
    if (stored > 0 && !fence->uses_stored_shapes)
      item.add(CheckState::warning, "its stored items are not in force", fence->how_to_enable);
    // A ceiling or a floor needs no position.
    if (!survey.status.home && (fence->radius_m || (stored > 0 && fence->uses_stored_shapes)))
      item.add(state_without_home(survey), "it has no home to compare with the fence");
  }
  if (is_flagged_unhealthy(survey, msg::MavSysStatusSensor::geofence))
    item.add(CheckState::fail, "the autopilot reports a breach",
             "move the vehicle, or change the fence");
  add_plan_findings(item, findings, true, "move the vehicle, or change the fence");
}

void judge_mission(const Survey& survey, const std::vector<PlanFinding>& findings,
                   ItemBuilder item) {
  constexpr const char* remedy =
      "upload a mended mission, or clear it with 'mavloom mission clear'";
  if (!survey.plan)
    return item.add(CheckState::unknown, "it could not be read: " + survey.plan.message, ask_again);
  const std::size_t count = survey.plan.value.mission.size();
  item.add(CheckState::pass, count == 0 ? "none is on board"
                                        : fmt::format("{} item{}", count, count == 1 ? "" : "s"));
  add_plan_findings(item, findings, false, remedy);
  if (count == 0) return;
  if (!survey.settings) item.add_unread_settings(survey);
  if (!survey.status.home) {
    item.add(state_without_home(survey), "it has no home to judge the mission by",
             "wait for a position");
  }
  // If they fail in any mode, the pre-arm item has the reasons.
  const service::ArmingChecks& checks = survey.arming.value;
  if (checks.for_mission && !checks.for_mission->passes && checks.for_holding &&
      checks.for_holding->passes) {
    item.add(CheckState::fail,
             fmt::format("the autopilot would not fly it: {}",
                         fmt::join(checks.for_mission->reasons, "; ")),
             remedy);
  }
}

}  // namespace

void judge_plan(const Survey& survey, Readiness& readiness) {
  const autopilot::FlightSettings& settings = survey.settings.value;
  // ArduPilot's item 0 may be left over from another field, so only the reported home counts.
  service::Plan plan = survey.plan.value;
  plan.home.reset();
  const std::vector<PlanFinding> findings =
      review_plan(plan, {settings.firmware, settings.kind, survey.status.home, settings.fence,
                         settings.mission, !survey.status.armed});
  judge_fence(survey, findings, {readiness, "fence"});
  judge_mission(survey, findings, {readiness, "mission"});
}

}  // namespace mavloom::preflight
