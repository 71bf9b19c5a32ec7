#pragma once

#include <map>

#include "mavloom/service/mission/item.hpp"
#include "sim/autopilot/events.hpp"
#include "sim/autopilot/guidance.hpp"
#include "sim/autopilot/site.hpp"

namespace mavloom::sim {

/// Works through a mission's items.
class MissionRun {
 public:
  enum class Need { nothing, return_home, finished };

  MissionRun(FlightStack flight_stack, Guidance& guidance, const Estimate& estimate,
             const Site& site, Events& events)
      : flight_stack_(flight_stack),
        guidance_(guidance),
        estimate_(estimate),
        site_(site),
        events_(events) {}

  void load(autopilot::MissionItems items, std::size_t current);
  const autopilot::MissionItems& items() const { return items_; }
  std::size_t current() const { return current_; }
  bool is_empty() const { return items_.size() <= first_; }
  bool is_finished() const { return current_ >= items_.size(); }
  bool starts_with_takeoff() const;
  bool is_returning() const;

  /// Makes an item current. It begins anew at the next `update`.
  void go_to_item(std::size_t index);
  /// Does the same, and resets the counts of all jumps.
  void restart_at(std::size_t index);
  /// Begins the current item anew, or the mission if that is over.
  void resume();
  Need update(bool is_landed, double dt);
  /// Ends the item that `update` left to the autopilot, or a landing that has touched down.
  void finish_item();

 private:
  Need begin(const autopilot::MissionItem& item, bool is_landed);
  void jump(const autopilot::MissionItem& item);
  Vec3 place_of(const autopilot::MissionItem& item) const;

  FlightStack flight_stack_;
  Guidance& guidance_;
  const Estimate& estimate_;
  const Site& site_;
  Events& events_;
  autopilot::MissionItems items_;
  std::size_t first_ = first_mission_item(flight_stack_);
  std::size_t current_ = 0;
  bool has_begun_ = false;
  double wait_ = 0;
  std::map<std::size_t, int> jumps_taken_;  // The key is the jump's item number.
};

}  // namespace mavloom::sim
