#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "mavloom/messages/enums/mav_cmd.hpp"
#include "mavloom/messages/enums/mav_frame.hpp"
#include "mavloom/messages/enums/mav_mission_type.hpp"

namespace mavloom::service {

/// `mission`, `fence` or `rally`.
using MissionType = msg::MavMissionType;

inline constexpr std::array<MissionType, 3> mission_types = {
    MissionType::mission, MissionType::fence, MissionType::rally};

/// "mission", "fence" or "rally".
std::string_view list_name(MissionType type);

struct MissionItem {
  msg::MavCmd command{};
  msg::MavFrame frame = msg::MavFrame::global_relative_alt;

  /// As in a `Command`. A link keeps a position to 1e-7 degrees, and the rest as 32-bit floats.
  std::array<double, 7> params{};
  bool autocontinue = true;

  /// NaN equals NaN.
  bool operator==(const MissionItem& other) const;
};

using MissionItems = std::vector<MissionItem>;

inline constexpr std::size_t max_mission_items = 65535;

}  // namespace mavloom::service
