#pragma once

#include "mavloom/service/mission/plan.hpp"
#include "service/mission/formats/plan_node.hpp"

// A .plan stores only the settings of these patterns. Each function appends the items that
// QGroundControl makes of them when it uploads the plan.

namespace mavloom::service {

/// `land` is NAV_LAND for a plane, and NAV_VTOL_LAND for a VTOL.
void append_landing_pattern(const PlanNode& node, msg::MavCmd land, Plan& plan);

void append_structure_scan(const PlanNode& node, Plan& plan);

/// A survey of version 2 or 3. Later ones store their items.
void append_survey_grid(const PlanNode& node, Plan& plan);

}  // namespace mavloom::service
