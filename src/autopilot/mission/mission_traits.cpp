#include "mavloom/autopilot/mission_traits.hpp"

#include <string>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::autopilot {

bool MissionTraits::overwrites_in_place(MissionType type) const {
  return family == Family::ardupilot && type != MissionType::fence;
}

MissionTraits mission_traits(Family family, bool is_plane) {
  MissionTraits traits{.family = family, .is_plane = is_plane};
  traits.may_lack_integer_items = family == Family::other;
  if (family == Family::ardupilot) {
    traits.has_home_item = true;
    traits.download_window = 8;
    traits.asks_with_old_request = true;
    traits.obeys_cancel = false;
    traits.transfer_timeout = std::chrono::seconds(8);
    traits.has_list_ids = false;
    traits.clears_all_at_once = false;
  } else if (family == Family::px4) {
    traits.follows_to_mavlink2 = true;
    traits.wants_requests_in_order = true;
    traits.transfer_timeout = std::chrono::seconds(5);
    traits.reports_unset_as_least = true;
    traits.follows_current_mark = true;
    traits.has_set_current_command = false;
    traits.busy_answer = msg::MavMissionResult::error;
  }
  return traits;
}

MissionTraits mission_traits(const msg::Heartbeat& heartbeat) {
  return mission_traits(family_of(heartbeat.autopilot),
                        likely_firmware(heartbeat) == Firmware::plane);
}

bool looks_like_home_item(const MissionItem& item) {
  return item.command == msg::MavCmd::nav_waypoint && item.frame == msg::MavFrame::global;
}

bool is_flying_mission(const msg::Heartbeat& heartbeat) {
  const std::string mode = mode_name(likely_firmware(heartbeat), heartbeat.custom_mode);
  return has(heartbeat.base_mode, msg::MavModeFlag::safety_armed) &&
         (mode == "AUTO" || mode == "MISSION");
}

}  // namespace mavloom::autopilot
