#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/service/mission/plan.hpp"

namespace mavloom::service {

/// The lists of a plan that have items.
std::vector<MissionType> lists_in(const Plan& plan);

/// Whether the name ends in ".plan". That is QGroundControl's format, and the only one that holds
/// more than one list.
bool is_plan_json_name(std::string_view name);

/// Fails unless a file of this name can hold all of `lists`. The endings are .plan, and .waypoints,
/// .txt, .wp or .wpl for QGC WPL text. An empty name also means that text.
Result<> check_plan_file_name(std::string_view name, const std::vector<MissionType>& lists);

/// What a file of this name is to hold: each of `lists` for a .plan, and otherwise the first of
/// them, or the mission if there is none.
Result<std::string> plan_text_for(std::string_view name, Plan plan,
                                  const std::vector<MissionType>& lists);

}  // namespace mavloom::service
