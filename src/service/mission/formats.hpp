#pragma once

#include "mavloom/service/mission/plan.hpp"

namespace mavloom::service {

Result<Plan> parse_plan_json(std::string_view text, std::string_view name);
Result<Plan> parse_plan_rows(std::string_view bytes, std::string_view name);

/// The plan's home or, for formats and vehicles that need one, a substitute at its first position.
autopilot::MissionItem home_of(const Plan& plan);

/// Restores NaN in an item from a file. PX4 returns an unset fifth or sixth parameter as the least
/// integer, which some programs save as it is.
autopilot::MissionItem with_unset_restored(autopilot::MissionItem item);

}  // namespace mavloom::service
