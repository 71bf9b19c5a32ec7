#include "sim/autopilot/mission_run.hpp"

#include <limits>

namespace mavloom::sim {
namespace {

using enum msg::MavCmd;

constexpr double max_reach = 100'000;
constexpr double least_takeoff_height = 1;

bool flies_somewhere(msg::MavCmd command) {
  return command == nav_waypoint || command == nav_spline_waypoint || command == nav_loiter_time ||
         command == nav_loiter_unlim || command == nav_takeoff || command == nav_land;
}

// Commands above these act on a payload or a setting, and it passes over those that it lacks.
bool is_navigation(msg::MavCmd command) { return command <= nav_last; }

std::optional<Vec3> place_of(const service::MissionItem& item, const Place& home,
                             const Vec3& current) {
  return to_local({item.params[4], item.params[5], item.params[6]}, item.frame, home, current);
}

}  // namespace

std::optional<Vec3> to_local(const Place& place, msg::MavFrame frame, const Place& home,
                             const Vec3& current) {
  using enum msg::MavFrame;
  const bool is_absolute = frame == global || frame == global_int;
  if (!is_absolute && frame != global_relative_alt && frame != global_relative_alt_int &&
      frame != global_terrain_alt && frame != global_terrain_alt_int) {
    return std::nullopt;
  }
  Vec3 local = home.way_to(place);
  if (!is_absolute) local.z = -place.altitude;
  if (std::isnan(local.z)) local.z = current.z;
  if (std::isnan(local.x + local.y) || (place.latitude == 0 && place.longitude == 0)) {
    local = current.flat() + down * local.z;
  }
  return local.length() < max_reach ? std::optional(local) : std::nullopt;
}

msg::MavMissionResult MissionRun::check(const service::MissionItems& items, std::size_t first,
                                        const Place& home) {
  using enum msg::MavMissionResult;
  for (std::size_t i = first; i < items.size(); ++i) {
    const msg::MavCmd command = items[i].command;
    if (flies_somewhere(command)) {
      if (!to_local({}, items[i].frame, home, {})) return unsupported_frame;
      if (!place_of(items[i], home, {})) return invalid_param5_x;
    } else if (command == do_jump || (is_navigation(command) && command != nav_return_to_launch &&
                                      command != nav_delay)) {
      return unsupported;
    }
  }
  return accepted;
}

void MissionRun::load(service::MissionItems items, std::size_t first) {
  items_ = std::move(items);
  first_ = first;
  go_to_item(first);
}

void MissionRun::go_to_item(std::size_t index) {
  current_ = std::max(index, first_);
  has_begun_ = false;
}

MissionRun::Need MissionRun::begin(const service::MissionItem& item, bool is_landed) {
  has_begun_ = true;
  events_.on_item_begun(static_cast<std::uint16_t>(current_));
  const bool waits =
      item.command == nav_waypoint || item.command == nav_loiter_time || item.command == nav_delay;
  wait_ = waits && item.params[0] > 0 ? item.params[0] : 0;
  if (item.command == nav_loiter_unlim) wait_ = std::numeric_limits<double>::infinity();
  if (item.command == nav_return_to_launch) return Need::return_home;
  if (item.command == do_change_speed && item.params[1] > 0)
    guidance_.set_speed(std::min(item.params[1], 20.0));
  if (!flies_somewhere(item.command)) return Need::nothing;

  const Vec3& here = estimate_.position;
  const Vec3 place = place_of(item, home_, here).value_or(here);
  if (item.command == nav_land) {
    guidance_.land_at(place);
  } else {
    guidance_.go_to((item.command == nav_takeoff ? here : place).flat() +
                    down * (is_landed ? std::min(place.z, -least_takeoff_height) : place.z));
  }
  return Need::nothing;
}

MissionRun::Need MissionRun::update(bool is_landed, double dt) {
  if (is_finished()) return Need::finished;
  const service::MissionItem& item = items_[current_];
  if (!has_begun_) return begin(item, is_landed);
  if (item.command == nav_return_to_launch) return Need::nothing;
  if (item.command == nav_land ? is_landed
                               : !flies_somewhere(item.command) || guidance_.has_arrived()) {
    wait_ -= dt;
    if (wait_ <= 0) finish_item();
  }
  return Need::nothing;
}

void MissionRun::finish_item() {
  if (is_finished()) return;
  if (is_navigation(items_[current_].command))
    events_.on_item_reached(static_cast<std::uint16_t>(current_));
  go_to_item(current_ + 1);
}

}  // namespace mavloom::sim
