// As ArduCopter takes commands. It honours a frame, and refuses much without a word.

#include <fmt/core.h>

#include "mavloom/autopilot/command_reading.hpp"
#include "sim/link/commands.hpp"

namespace mavloom::sim {
namespace copter {
namespace {

using msg::MavResult;

constexpr double force_arming_code = 2989;

MavResult accepted_if(bool is_done) { return is_done ? MavResult::accepted : MavResult::failed; }

std::optional<autopilot::Datum> datum_in(const Order& order) {
  return autopilot::datum_as_read(autopilot::Firmware::copter, order.command);
}

bool is_zero_position(const Place& place) { return place.latitude == 0 && place.longitude == 0; }

MavResult change_mode(const Order& order, Mode mode) {
  Autopilot& autopilot = order.autopilot;
  const bool lacks_takeoff = mode == Mode::mission && autopilot.is_armed() &&
                             autopilot.is_landed() && !autopilot.mission().starts_with_takeoff();
  if (mode == autopilot.mode() || (autopilot.can_enter(mode) && !lacks_takeoff)) {
    autopilot.set_mode(mode);
    return MavResult::accepted;
  }
  if (lacks_takeoff && !autopilot.mission().is_empty())
    order.events.on_remark(Remark::no_takeoff_item, {});
  order.events.on_remark(
      Remark::mode_refused,
      fmt::format("{} failed: {}", name_of(Flavour::ardupilot, mode),
                  autopilot.fails(Check::position) ? "requires position" : "init failed"));
  return MavResult::failed;
}

MavResult set_mode(const Order& order) {
  const std::optional<Mode> mode = mode_asked_for(order);
  return mode ? change_mode(order, *mode) : MavResult::failed;
}

void name_obstacle(const Order& order, Remark remark, const CheckWording& obstacle) {
  order.events.on_remark(remark, fmt::format(fmt::runtime(obstacle.ardupilot),
                                             name_of(Flavour::ardupilot, order.autopilot.mode())));
}

MavResult arm(const Order& order) {
  if (order.autopilot.is_armed()) return MavResult::accepted;
  const double code = order.command.params[1];
  std::vector<CheckWording> obstacles = order.autopilot.arming_obstacles();
  if (code == force_code || code == force_arming_code) obstacles.clear();
  for (const CheckWording& each : obstacles) name_obstacle(order, Remark::arming_denied, each);
  if (obstacles.empty()) order.autopilot.arm();
  return accepted_if(obstacles.empty());
}

MavResult arm_or_disarm(const Order& order) {
  const auto& p = order.command.params;
  if (p[0] == 1) return arm(order);
  if (p[0] != 0) return MavResult::unsupported;
  if (!order.autopilot.is_landed() && p[1] != force_code) return MavResult::failed;
  order.autopilot.disarm(Remark::disarmed_by_command);
  return MavResult::accepted;
}

MavResult run_checks(const Order& order) {
  if (order.autopilot.is_armed()) return MavResult::temporarily_rejected;
  for (const CheckWording& each : order.autopilot.arming_obstacles()) {
    if (each.check != Check::mode) name_obstacle(order, Remark::check_failed, each);
  }
  return MavResult::accepted;
}

MavResult take_off(const Order& order) {
  if (!datum_in(order)) return MavResult::denied;
  Autopilot& autopilot = order.autopilot;
  const double height = order.command.params[6];
  const bool may = autopilot.is_armed() && autopilot.is_landed() && std::isfinite(height) &&
                   (autopilot.mode() == Mode::guided || autopilot.mode() == Mode::hold) &&
                   height > std::max(0.0, autopilot.height_above_home());
  if (may) autopilot.take_off(height);
  return accepted_if(may);
}

MavResult reposition(const Order& order) {
  if (!order.command.frame) return MavResult::unsupported;
  Autopilot& autopilot = order.autopilot;
  const Place place = place_in(order.command);
  const auto datum = datum_in(order);
  const bool may_guide =
      autopilot.mode() == Mode::guided || has_first_flag(order.command.params[1]);
  if (!may_guide || !datum || !is_on_earth(place) || is_zero_position(place) ||
      (place.altitude == 0 && datum != autopilot::Datum::sea_level)) {
    return MavResult::denied;
  }
  const MavResult result = change_mode(order, Mode::guided);
  if (result == MavResult::accepted)
    autopilot.guidance().go_to(autopilot.site().to_local(place, *datum, {}));
  return result;
}

MavResult change_speed(const Order& order) {
  const auto& p = order.command.params;
  if (!(p[1] > 0)) return MavResult::denied;
  // The kinds 0 and 1 are both the speed over the ground.
  const bool may = (p[0] == 0 || p[0] == 1) && order.autopilot.mode() != Mode::piloted &&
                   order.autopilot.mode() != Mode::land;
  if (may) order.autopilot.guidance().set_speed(std::min(p[1], top_speed));
  return accepted_if(may);
}

MavResult turn(const Order& order) {
  const auto& p = order.command.params;
  if (!(p[0] >= 0 && p[0] <= 360) || (p[3] != 0 && p[3] != 1)) return MavResult::failed;
  const double yaw = order.autopilot.estimate().attitude.yaw();
  const double relative = yaw + radians(p[2] < 0 ? -p[0] : p[0]);
  order.autopilot.guidance().face(wrap_angle(p[3] == 1 ? relative : radians(p[0])));
  return MavResult::accepted;
}

MavResult pause_or_continue(const Order& order) {
  const double continues = order.command.params[0];
  if (continues != 0 && continues != 1) return MavResult::denied;
  const Mode mode = order.autopilot.mode();
  const bool may = mode == Mode::guided || mode == Mode::mission;
  if (may) order.autopilot.guidance().set_paused(continues == 0);
  return accepted_if(may);
}

MavResult set_home(const Order& order) {
  Autopilot& autopilot = order.autopilot;
  Place home = place_in(order.command);
  if (order.command.params[0] == 1 || is_zero_position(home)) {
    if (autopilot.fails(Check::position)) return MavResult::failed;
    home = autopilot.place();
  } else {
    if (order.command.params[0] != 0) return MavResult::failed;
    const auto datum = datum_in(order);
    if (!datum || !is_on_earth(home)) return MavResult::denied;
    home.altitude =
        autopilot.site().origin.altitude - autopilot.site().to_local(home, *datum, {}).z;
  }
  autopilot.set_home(home);
  return MavResult::accepted;
}

// It does not arm.
MavResult start_mission(const Order& order) {
  if (order.command.params[0] != 0 || order.command.params[1] != 0) return MavResult::denied;
  const MavResult result = change_mode(order, Mode::mission);
  if (result == MavResult::accepted) order.autopilot.start_mission(std::nullopt);
  return result;
}

constexpr CommandRule rules[] = {
    {msg::MavCmd::component_arm_disarm, arm_or_disarm},
    {msg::MavCmd::run_prearm_checks, run_checks},
    {msg::MavCmd::do_set_mode, set_mode},
    {msg::MavCmd::nav_takeoff, take_off},
    {msg::MavCmd::nav_vtol_takeoff, take_off},
    {msg::MavCmd::nav_land, [](const Order& order) { return change_mode(order, Mode::land); }},
    {msg::MavCmd::nav_vtol_land, [](const Order& order) { return change_mode(order, Mode::land); }},
    {msg::MavCmd::nav_return_to_launch,
     [](const Order& order) { return change_mode(order, Mode::return_home); }},
    {msg::MavCmd::nav_loiter_unlim,
     [](const Order& order) { return change_mode(order, Mode::hold); }},
    {msg::MavCmd::do_reposition, reposition},
    {msg::MavCmd::do_change_speed, change_speed},
    {msg::MavCmd::condition_yaw, turn},
    {msg::MavCmd::do_pause_continue, pause_or_continue},
    {msg::MavCmd::do_set_home, set_home},
    {msg::MavCmd::mission_start, start_mission},
};

}  // namespace
}  // namespace copter

std::span<const CommandRule> ardupilot_commands() { return copter::rules; }

}  // namespace mavloom::sim
