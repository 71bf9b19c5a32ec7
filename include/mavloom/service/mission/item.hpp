#pragma once

#include <array>
#include <string_view>

#include "mavloom/autopilot/mission_item.hpp"

namespace mavloom::service {

using autopilot::MissionType;

inline constexpr std::array<MissionType, 3> mission_types = {
    MissionType::mission, MissionType::fence, MissionType::rally};

/// "mission", "fence" or "rally".
std::string_view list_name(MissionType type);

inline constexpr std::size_t max_mission_items = 65535;

}  // namespace mavloom::service
