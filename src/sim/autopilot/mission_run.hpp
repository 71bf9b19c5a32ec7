#pragma once

#include "mavloom/messages/enums/mav_mission_result.hpp"
#include "mavloom/service/mission/item.hpp"
#include "sim/autopilot/events.hpp"
#include "sim/autopilot/guidance.hpp"

namespace mavloom::sim {

/// Where a global position lies from `home`. A latitude and longitude of 0 or NaN, and an altitude
/// of NaN, are those of `current`. Empty for a frame that is not global, or a place out of reach.
std::optional<Vec3> to_local(const Place& place, msg::MavFrame frame, const Place& home,
                             const Vec3& current);

/// Works through a mission's items.
class MissionRun {
 public:
  enum class Need { nothing, return_home, finished };

  MissionRun(Guidance& guidance, const Estimate& estimate, const Place& home, Events& events)
      : guidance_(guidance), estimate_(estimate), home_(home), events_(events) {}

  /// Whether it could fly these, from `first` on.
  static msg::MavMissionResult check(const service::MissionItems& items, std::size_t first,
                                     const Place& home);

  void load(service::MissionItems items, std::size_t first);
  const service::MissionItems& items() const { return items_; }
  std::size_t current() const { return current_; }
  bool is_empty() const { return items_.size() <= first_; }
  bool is_finished() const { return current_ >= items_.size(); }

  /// The item begins anew at the next `update`.
  void go_to_item(std::size_t index);
  Need update(bool is_landed, double dt);
  /// Ends the item that `update` left to the autopilot, or a landing that has touched down.
  void finish_item();

 private:
  Need begin(const service::MissionItem& item, bool is_landed);

  Guidance& guidance_;
  const Estimate& estimate_;
  const Place& home_;
  Events& events_;
  service::MissionItems items_;
  std::size_t first_ = 0;
  std::size_t current_ = 0;
  bool has_begun_ = false;
  double wait_ = 0;
};

}  // namespace mavloom::sim
