#include "mavloom/autopilot/mission_habits.hpp"

#include <string>

#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::autopilot {

bool MissionHabits::overwrites_in_place(MissionType type) const {
  return family == Family::ardupilot && type != MissionType::fence;
}

MissionHabits mission_habits(Family family, bool is_plane) {
  MissionHabits habits{.family = family, .is_plane = is_plane};
  if (family == Family::ardupilot) {
    habits.has_home_item = true;
    habits.download_window = 8;
    habits.asks_with_old_request = true;
    habits.obeys_cancel = false;
    habits.transfer_timeout = std::chrono::seconds(8);
    habits.has_list_ids = false;
    habits.clears_all_at_once = false;
  } else if (family == Family::px4) {
    habits.follows_to_mavlink2 = true;
    habits.wants_requests_in_order = true;
    habits.transfer_timeout = std::chrono::seconds(5);
    habits.reports_unset_as_least = true;
    habits.follows_current_mark = true;
    habits.has_set_current_command = false;
    habits.busy_answer = msg::MavMissionResult::error;
  }
  return habits;
}

MissionHabits mission_habits(const msg::Heartbeat& heartbeat) {
  return mission_habits(family_of(heartbeat.autopilot),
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
