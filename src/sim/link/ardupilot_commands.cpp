// These handlers take commands as ArduCopter does. It honours a command's frame, and often refuses
// without giving a reason.

#include <fmt/core.h>

#include "mavloom/autopilot/command_reading.hpp"
#include "sim/link/commands.hpp"

namespace mavloom::sim {
namespace copter {
namespace {

using msg::MavResult;

constexpr double force_arming_code = 2989;

MavResult accepted_if(bool is_done) { return is_done ? MavResult::accepted : MavResult::failed; }

std::optional<autopilot::Datum> datum_in(const ReceivedCommand& received) {
  return autopilot::datum_as_read(autopilot::Firmware::copter, received.command);
}

bool is_zero_position(const Place& place) { return place.latitude == 0 && place.longitude == 0; }

MavResult change_mode(const ReceivedCommand& received, Mode mode) {
  Autopilot& autopilot = received.autopilot;
  const bool lacks_takeoff = mode == Mode::mission && autopilot.is_armed() &&
                             autopilot.is_landed() && !autopilot.mission().starts_with_takeoff();
  if (mode == autopilot.mode() || (autopilot.can_enter(mode) && !lacks_takeoff)) {
    autopilot.set_mode(mode);
    return MavResult::accepted;
  }
  if (lacks_takeoff && !autopilot.mission().is_empty())
    received.events.on_remark(Remark::no_takeoff_item, {});
  received.events.on_remark(
      Remark::mode_refused,
      fmt::format("{} failed: {}", name_of(FlightStack::ardupilot, mode),
                  autopilot.fails(Check::position) ? "requires position" : "init failed"));
  return MavResult::failed;
}

MavResult set_mode(const ReceivedCommand& received) {
  const std::optional<Mode> mode = mode_asked_for(received);
  return mode ? change_mode(received, *mode) : MavResult::failed;
}

void name_obstacle(const ReceivedCommand& received, Remark remark, const CheckWording& obstacle) {
  received.events.on_remark(
      remark, fmt::format(fmt::runtime(obstacle.ardupilot),
                          name_of(FlightStack::ardupilot, received.autopilot.mode())));
}

// Returns whether there is one.
bool name_setup_obstacle(const ReceivedCommand& received, Remark remark) {
  const std::string_view obstacle = received.autopilot.setup_obstacle;
  if (!obstacle.empty()) received.events.on_remark(remark, obstacle);
  return !obstacle.empty();
}

MavResult arm(const ReceivedCommand& received) {
  if (received.autopilot.is_armed()) return MavResult::accepted;
  const double code = received.command.params[1];
  std::vector<CheckWording> obstacles = received.autopilot.arming_obstacles();
  const bool is_forced = code == force_code || code == force_arming_code;
  if (is_forced) obstacles.clear();
  for (const CheckWording& each : obstacles) name_obstacle(received, Remark::arming_denied, each);
  const bool awaits_reboot = !is_forced && name_setup_obstacle(received, Remark::arming_denied);
  const bool may = obstacles.empty() && !awaits_reboot;
  if (may) received.autopilot.arm();
  return accepted_if(may);
}

MavResult arm_or_disarm(const ReceivedCommand& received) {
  const auto& p = received.command.params;
  if (p[0] == 1) return arm(received);
  if (p[0] != 0) return MavResult::unsupported;
  if (!received.autopilot.is_landed() && p[1] != force_code) return MavResult::failed;
  received.autopilot.disarm(Remark::disarmed_by_command);
  return MavResult::accepted;
}

MavResult run_checks(const ReceivedCommand& received) {
  if (received.autopilot.is_armed()) return MavResult::temporarily_rejected;
  for (const CheckWording& each : received.autopilot.arming_obstacles()) {
    if (each.check != Check::mode) name_obstacle(received, Remark::check_failed, each);
  }
  name_setup_obstacle(received, Remark::check_failed);
  return MavResult::accepted;
}

MavResult take_off(const ReceivedCommand& received) {
  if (!datum_in(received)) return MavResult::denied;
  Autopilot& autopilot = received.autopilot;
  const double height = received.command.params[6];
  const bool may = autopilot.is_armed() && autopilot.is_landed() && std::isfinite(height) &&
                   (autopilot.mode() == Mode::guided || autopilot.mode() == Mode::hold) &&
                   height > std::max(0.0, autopilot.height_above_home());
  if (may) autopilot.take_off(height);
  return accepted_if(may);
}

MavResult reposition(const ReceivedCommand& received) {
  if (!received.command.frame) return MavResult::unsupported;
  Autopilot& autopilot = received.autopilot;
  const Place place = place_in(received.command);
  const auto datum = datum_in(received);
  const bool may_guide =
      autopilot.mode() == Mode::guided || has_first_flag(received.command.params[1]);
  if (!may_guide || !datum || !is_on_earth(place) || is_zero_position(place) ||
      (place.altitude == 0 && datum != autopilot::Datum::sea_level)) {
    return MavResult::denied;
  }
  const MavResult result = change_mode(received, Mode::guided);
  if (result == MavResult::accepted)
    autopilot.guidance().go_to(autopilot.site().to_local(place, *datum, {}));
  return result;
}

MavResult change_speed(const ReceivedCommand& received) {
  const auto& p = received.command.params;
  if (!(p[1] > 0)) return MavResult::denied;
  // The kinds 0 and 1 are both the speed over the ground.
  const bool may = (p[0] == 0 || p[0] == 1) && received.autopilot.mode() != Mode::piloted &&
                   received.autopilot.mode() != Mode::land;
  if (may) received.autopilot.guidance().set_speed(std::min(p[1], top_speed));
  return accepted_if(may);
}

MavResult turn(const ReceivedCommand& received) {
  const auto& p = received.command.params;
  if (!(p[0] >= 0 && p[0] <= 360) || (p[3] != 0 && p[3] != 1)) return MavResult::failed;
  const double yaw = received.autopilot.estimate().attitude.yaw();
  const double relative = yaw + radians(p[2] < 0 ? -p[0] : p[0]);
  received.autopilot.guidance().face(wrap_angle(p[3] == 1 ? relative : radians(p[0])));
  return MavResult::accepted;
}

MavResult pause_or_continue(const ReceivedCommand& received) {
  const double continues = received.command.params[0];
  if (continues != 0 && continues != 1) return MavResult::denied;
  const Mode mode = received.autopilot.mode();
  const bool may = mode == Mode::guided || mode == Mode::mission;
  if (may) received.autopilot.guidance().set_paused(continues == 0);
  return accepted_if(may);
}

MavResult set_home(const ReceivedCommand& received) {
  Autopilot& autopilot = received.autopilot;
  Place home = place_in(received.command);
  if (received.command.params[0] == 1 || is_zero_position(home)) {
    if (autopilot.fails(Check::position)) return MavResult::failed;
    home = autopilot.place();
  } else {
    if (received.command.params[0] != 0) return MavResult::failed;
    const auto datum = datum_in(received);
    if (!datum || !is_on_earth(home)) return MavResult::denied;
    home.altitude =
        autopilot.site().origin.altitude - autopilot.site().to_local(home, *datum, {}).z;
  }
  autopilot.set_home(home);
  return MavResult::accepted;
}

// Unlike PX4, ArduCopter does not arm when a mission is started.
MavResult start_mission(const ReceivedCommand& received) {
  if (received.command.params[0] != 0 || received.command.params[1] != 0) return MavResult::denied;
  const MavResult result = change_mode(received, Mode::mission);
  if (result == MavResult::accepted) received.autopilot.start_mission(std::nullopt);
  return result;
}

constexpr CommandRule rules[] = {
    {msg::MavCmd::component_arm_disarm, arm_or_disarm},
    {msg::MavCmd::run_prearm_checks, run_checks},
    {msg::MavCmd::do_set_mode, set_mode},
    {msg::MavCmd::nav_takeoff, take_off},
    {msg::MavCmd::nav_vtol_takeoff, take_off},
    {msg::MavCmd::nav_land,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::land); }},
    {msg::MavCmd::nav_vtol_land,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::land); }},
    {msg::MavCmd::nav_return_to_launch,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::return_home); }},
    {msg::MavCmd::nav_loiter_unlim,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::hold); }},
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
