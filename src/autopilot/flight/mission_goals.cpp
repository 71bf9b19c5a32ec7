#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "autopilot/flight/goals.hpp"

namespace mavloom::autopilot {
namespace {

// The reports of the last item and of the new mode come in either order.
constexpr Duration time_for_mission_reports = std::chrono::seconds(3);
constexpr Duration time_for_last_mode = std::chrono::milliseconds(1500);

bool is_mission_mode(const VehicleStatus& status) {
  return status.mode == (status.firmware == Firmware::px4 ? "MISSION" : "AUTO");
}

bool is_return_mode(const VehicleStatus& status) {
  return status.mode == "RTL" || status.mode == "QRTL" || status.mode == "RETURN";
}

class MissionProgress {
 public:
  Assessment operator()(const Situation& now) {
    const VehicleStatus& status = now.status;
    if (!now.mission) return under_way("flies its mission", {}, true);
    // A mission that was complete before may still be reported as that.
    has_run_ |= status.mission_state != msg::MissionState::complete;
    is_complete_ |= has_run_ && status.mission_state == msg::MissionState::complete;
    Assessment ending = assess_ending(now);
    if (ending.state != Assessment::State::under_way) return ending;

    const int item = status.mission_item.value_or(0);
    const int last = static_cast<int>(now.mission->size()) - 1;
    const bool is_flying_it = status.armed && is_mission_mode(status);
    if (left_.has_lasted(!is_flying_it && !is_ending_, now.clock, time_for_mission_reports)) {
      const int furthest = now.furthest_item.value_or(item);
      return missed(status.armed ? fmt::format("left its mission for mode {} at item {} of {}",
                                               status.mode, furthest, last)
                                 : fmt::format("was disarmed at item {} of {}", furthest, last));
    }
    // A mission may wait or loop for as long as it likes.
    ending.words = fmt::format("is at item {} of {}", item, last);
    ending.remaining = last - item;
    ending.is_busy |= !is_ending_;
    return ending;
  }

 private:
  static Assessment finished(Assessment ending) {
    if (ending.state == Assessment::State::met)
      ending.words = "has flown its mission. It " + ending.words;
    return ending;
  }

  static bool is_navigation(const MissionItem& item) {
    return item.command <= msg::MavCmd::nav_last;
  }

  // Returns the first item from `index` on that moves the vehicle, or that jumps, as there is no
  // telling what follows that.
  static const MissionItem* navigation_from(const MissionItems& items, int index) {
    const auto first = items.begin() + std::clamp<std::ptrdiff_t>(index, 0, std::ssize(items));
    const auto found = std::find_if(first, items.end(), [](const MissionItem& item) {
      return is_navigation(item) || item.command == msg::MavCmd::do_jump ||
             item.command == msg::MavCmd::do_jump_tag;
    });
    return found != items.end() ? &*found : nullptr;
  }

  // What follows a plane's landing is its way out of an aborted one. Other landings may be listed
  // too.
  static bool is_last_landing(const Situation& now, const MissionItem& landing) {
    const std::span rest(&landing + 1, now.mission->data() + now.mission->size());
    return now.is_plane() || std::ranges::none_of(rest, is_navigation) ||
           std::ranges::count(rest, msg::MavCmd::do_land_start, &MissionItem::command) > 0;
  }

  static bool is(const MissionItem* item, msg::MavCmd id) {
    return item != nullptr && item->command == id;
  }

  static int furthest_index(const Situation& now) {
    return std::max(now.furthest_item.value_or(0), now.furthest_reached.value_or(-1));
  }

  // ArduPlane and PX4 leave the mission's mode for a return, and PX4 first calls it complete.
  bool has_come_to_return(const Situation& now) const {
    const MissionItems& items = *now.mission;
    const auto returns_from = [&](int index) {
      return is(navigation_from(items, index), msg::MavCmd::nav_return_to_launch);
    };
    if (returns_from(furthest_index(now))) return true;
    if (now.furthest_reached && returns_from(*now.furthest_reached + 1)) return true;
    const auto last = std::find_if(items.rbegin(), items.rend(), is_navigation);
    return is_complete_ &&
           (returns_from(furthest_index(now) + 1) ||
            (last != items.rend() && last->command == msg::MavCmd::nav_return_to_launch));
  }

  Assessment assess_ending(const Situation& now) {
    using enum msg::MavCmd;
    const VehicleStatus& status = now.status;
    const MissionItem* current = navigation_from(*now.mission, furthest_index(now));
    const bool returns = has_come_to_return(now);
    is_returning_ |= returns && is_return_mode(status);
    is_ending_ = returns && (is_mission_mode(status) ||
                             (is_returning_ && (is_return_mode(status) || !status.armed)));
    if (is_ending_) return finished(return_(now));

    // ArduPilot forgets its place in the mission when it disarms after the landing.
    if (is(current, nav_land) || is(current, nav_vtol_land)) {
      is_ending_ = is_last_landing(now, *current) &&
                   (!status.armed || is_mission_mode(status) || is_complete_);
      const Assessment landed = landing_(now);
      return is_ending_ ? finished(landed) : Assessment{};
    }
    if (is(current, nav_loiter_unlim) && is_mission_mode(status) && status.armed) {
      const Coordinates place{current->params[4], current->params[5]};
      const bool is_elsewhere = !place.is_zero() && std::isfinite(place.latitude);
      if (!loiter_) loiter_ = is_elsewhere ? is_at_place(place, {}) : is_holding();
      return finished(loiter_(now));
    }
    // Older firmware does not say that its mission is complete.
    const bool has_reached_last =
        !status.mission_state && now.furthest_reached &&
        navigation_from(*now.mission, *now.furthest_reached + 1) == nullptr;
    is_ending_ = !returns && (is_complete_ || has_reached_last);
    if (!over_.has_lasted(is_ending_, now.time, time_for_last_mode)) return {};
    return finished(met(status.armed ? "is in mode " + status.mode : "is disarmed"));
  }

  Goal return_ = is_back_home();
  Goal landing_ = has_landed();
  Goal loiter_;
  Persistence left_;
  Persistence over_;
  bool has_run_ = false;
  bool is_complete_ = false;
  bool is_returning_ = false;
  bool is_ending_ = false;
};

}  // namespace

Goal has_begun_mission() {
  return [steady = Persistence()](const Situation& now) mutable {
    const VehicleStatus& status = now.status;
    const bool goes = now.is_rover() ? now.is_moving() : status.in_air == true;
    // PX4 shows the mode for a moment even if a failsafe at once ends it.
    if (steady.has_lasted(status.armed && is_mission_mode(status) && goes, now.time,
                          time_for_last_mode))
      return met("flies its mission");
    if (status.armed && is_mission_mode(status) && goes) return under_way("flies its mission");
    return under_way(now.is_rover() ? "has not moved, and may yet set off"
                                    : "has not left the ground, and may yet take off",
                     {}, now.is_moving() && is_mission_mode(status));
  };
}

Goal has_finished_mission() { return MissionProgress(); }

}  // namespace mavloom::autopilot
