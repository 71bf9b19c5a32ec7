#pragma once

#include <array>
#include <vector>

#include "mavloom/messages/enums/mav_cmd.hpp"
#include "mavloom/messages/enums/mav_frame.hpp"
#include "mavloom/messages/enums/mav_mission_type.hpp"

namespace mavloom::autopilot {

/// `mission`, `fence` or `rally`.
using MissionType = msg::MavMissionType;

struct MissionItem {
  msg::MavCmd command{};
  msg::MavFrame frame = msg::MavFrame::global_relative_alt;

  /// A position in the fifth and sixth parameters is in degrees, or in metres in a local frame. NaN
  /// means "unset". Sending rounds a position to 1e-7 degrees, and the rest to 32-bit floats.
  std::array<double, 7> params{};
  bool autocontinue = true;

  /// NaN equals NaN.
  bool operator==(const MissionItem& other) const;
};

using MissionItems = std::vector<MissionItem>;

/// Turns the frames 5, 6 and 11 into 0, 3 and 10, which mean the same and are the only ones that
/// stations know. Any other is returned unchanged.
msg::MavFrame plain_frame(msg::MavFrame frame);

/// Whether the item has a position in degrees, which may be unset.
bool has_global_position(const MissionItem& item);

}  // namespace mavloom::autopilot
