#pragma once

#include <cstddef>
#include <optional>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/mission_item.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/messages/enums/mav_mission_result.hpp"
#include "mavloom/messages/heartbeat.hpp"

namespace mavloom::autopilot {

/// How an autopilot speaks the mission protocol. In the members' comments, "it" is the autopilot.
/// The defaults are the specification's.
struct MissionTraits {
  Family family = Family::other;
  /// ArduPlane keeps a waypoint's radii where the other firmwares keep its delay.
  bool is_plane = false;

  /// Item 0 of the mission is home, whatever is sent for it.
  bool has_home_item = false;
  /// It changes to MAVLink 2 when it receives that, and can then transfer a fence.
  bool follows_to_mavlink2 = false;
  /// How many items may be asked for at once.
  std::size_t download_window = 1;
  /// It gives a download up when it is asked for anything but the next item, or the last again.
  bool wants_requests_in_order = false;
  /// It asks for items with MISSION_REQUEST, and still wants MISSION_ITEM_INT back.
  bool asks_with_old_request = false;
  /// It may know only MISSION_ITEM and MISSION_REQUEST, whose positions are floats, as INAV does.
  bool may_lack_integer_items = true;
  /// It ends an upload when the station cancels it. Otherwise only a time-out or a new offer does.
  bool obeys_cancel = true;
  /// It gives a transfer up after this long without a message from the station.
  std::optional<Duration> transfer_timeout;
  /// It takes the item that is marked as current, and keeps its place if none is.
  bool follows_current_mark = false;
  /// It names each list by an id that changes with the content.
  bool has_list_ids = true;
  /// It reports an unset fifth or sixth parameter of an action as the least integer.
  bool reports_unset_as_least = false;
  /// It takes MISSION_CLEAR_ALL for all three lists at once.
  bool clears_all_at_once = true;
  bool has_set_current_command = true;
  /// Its answer to an offer while another station is uploading.
  msg::MavMissionResult busy_answer = msg::MavMissionResult::denied;

  /// Whether an upload replaces the list item by item, so that a failure leaves a mixture.
  bool overwrites_in_place(MissionType type) const;

  /// Whether item `index` of this list is home.
  bool is_home(MissionType type, std::size_t index) const {
    return has_home_item && type == MissionType::mission && index == 0;
  }
};

MissionTraits mission_traits(Family family, bool is_plane = false);

/// The traits of the autopilot that the heartbeat claims to be. The claim may be false: INAV can be
/// set to claim ArduPilot.
MissionTraits mission_traits(const msg::Heartbeat& heartbeat);

/// Whether an item could be ArduPilot's home. This tells it from INAV, whose item 0 is a waypoint
/// to fly to.
bool looks_like_home_item(const MissionItem& item);

/// Whether the vehicle is armed, and in the mode that flies its mission.
bool is_flying_mission(const msg::Heartbeat& heartbeat);

}  // namespace mavloom::autopilot
