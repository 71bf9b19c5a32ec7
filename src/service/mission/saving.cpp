#include "mavloom/service/mission/saving.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::service {

std::vector<MissionType> lists_in(const Plan& plan) {
  std::vector<MissionType> types;
  for (const MissionType type : mission_types) {
    if (!plan.list(type).empty()) types.push_back(type);
  }
  return types;
}

bool is_plan_json_name(std::string_view name) { return base::to_lower(name).ends_with(".plan"); }

Result<> check_plan_file_name(std::string_view name, const std::vector<MissionType>& lists) {
  if (is_plan_json_name(name)) return {};
  const auto fits = [&](std::string_view end) { return base::to_lower(name).ends_with(end); };
  if (!name.empty() && !fits(".waypoints") && !fits(".txt") && !fits(".wp") && !fits(".wpl")) {
    return fail(ErrorCode::invalid_argument, std::string(name) +
                                                 ": end the name in .plan for QGroundControl, or "
                                                 ".waypoints or .txt for Mission Planner");
  }
  if (lists.size() > 1)
    return fail(ErrorCode::invalid_argument, "only a .plan holds more than one list");
  return {};
}

Result<std::string> plan_text_for(std::string_view name, Plan plan,
                                  const std::vector<MissionType>& lists) {
  if (!is_plan_json_name(name))
    return to_waypoints_text(plan, lists.empty() ? MissionType::mission : lists.front());
  for (const MissionType type : mission_types) {
    if (std::ranges::count(lists, type) == 0) plan.list(type).clear();
  }
  return to_plan_json(plan);
}

}  // namespace mavloom::service
