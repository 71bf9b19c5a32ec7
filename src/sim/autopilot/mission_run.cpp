#include "sim/autopilot/mission_run.hpp"

#include <limits>

namespace mavloom::sim {
namespace {

using enum msg::MavCmd;

constexpr double least_takeoff_height = 1;

// Commands above `nav_last` act on a payload or a setting. Those that are not simulated are
// skipped.
bool is_navigation(msg::MavCmd command) { return command <= nav_last; }

bool is_takeoff_item(msg::MavCmd command) {
  return command == nav_takeoff || command == nav_vtol_takeoff;
}
bool is_landing_item(msg::MavCmd command) {
  return command == nav_land || command == nav_vtol_land;
}

// A circle or a spline is flown as a straight line to its position.
bool flies_somewhere(msg::MavCmd command) {
  return is_navigation(command) && command != nav_roi && autopilot::has_position(command);
}

}  // namespace

Vec3 MissionRun::place_of(const autopilot::MissionItem& item) const {
  const auto datum = autopilot::datum_of(item.frame);
  if (!datum) return estimate_.position;
  Place place{item.params[4], item.params[5], item.params[6]};
  // ArduPilot takes a zero position or height for the present one. PX4 flies to it.
  if (flight_stack_ == FlightStack::ardupilot) {
    if (place.latitude == 0 && place.longitude == 0) place.latitude = NAN;
    if (place.altitude == 0) place.altitude = NAN;
  }
  return site_.to_local(place, *datum, estimate_.position);
}

void MissionRun::load(autopilot::MissionItems items, std::size_t current) {
  items_ = std::move(items);
  restart_at(current < items_.size() ? current : 0);
}

bool MissionRun::starts_with_takeoff() const {
  for (std::size_t i = is_finished() ? first_ : current_; i < items_.size(); ++i) {
    const msg::MavCmd command = items_[i].command;
    if (is_navigation(command) && command != nav_delay) return is_takeoff_item(command);
  }
  return false;
}

bool MissionRun::is_returning() const {
  return !is_finished() && items_[current_].command == nav_return_to_launch;
}

void MissionRun::restart_at(std::size_t index) {
  jumps_taken_.clear();
  go_to_item(index);
}

void MissionRun::resume() {
  if (is_finished()) return restart_at(0);
  go_to_item(current_);
}

void MissionRun::jump(const autopilot::MissionItem& item) {
  const double target = item.params[0];
  const double repeats = item.params[1];
  if (!(target >= 0 && target < static_cast<double>(items_.size()))) return;
  if (repeats >= 0 && jumps_taken_[current_]++ >= repeats) return;
  go_to_item(static_cast<std::size_t>(target));
}

void MissionRun::go_to_item(std::size_t index) {
  current_ = std::max(index, first_);
  has_begun_ = false;
}

MissionRun::Need MissionRun::begin(const autopilot::MissionItem& item, bool is_landed) {
  has_begun_ = true;
  events_.on_item_begun(static_cast<std::uint16_t>(current_));
  const bool waits =
      item.command == nav_waypoint || item.command == nav_loiter_time || item.command == nav_delay;
  wait_ = waits && item.params[0] > 0 ? item.params[0] : 0;
  if (item.command == nav_loiter_unlim) wait_ = std::numeric_limits<double>::infinity();
  if (item.command == nav_return_to_launch) return Need::return_home;
  if (item.command == do_jump) jump(item);
  if (item.command == do_change_speed && item.params[1] > 0)
    guidance_.set_speed(std::min(item.params[1], 20.0));
  if (!flies_somewhere(item.command)) return Need::nothing;

  const Vec3& here = estimate_.position;
  const Vec3 place = place_of(item);
  if (is_landing_item(item.command)) {
    guidance_.land_at(place);
  } else {
    guidance_.go_to((is_takeoff_item(item.command) ? here : place).flat() +
                    down * (is_landed ? std::min(place.z, -least_takeoff_height) : place.z));
  }
  return Need::nothing;
}

MissionRun::Need MissionRun::update(bool is_landed, double dt) {
  if (is_finished()) return Need::finished;
  const autopilot::MissionItem& item = items_[current_];
  if (!has_begun_) return begin(item, is_landed);
  if (item.command == nav_return_to_launch) return Need::nothing;
  if (is_landing_item(item.command) ? is_landed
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
