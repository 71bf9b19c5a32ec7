// These handlers take commands as PX4 1.18's commander and navigator do. PX4 never looks at a
// frame, every height is above sea level, 0 is a value, and only NaN is unset.

#include "mavloom/autopilot/command_reading.hpp"
#include "mavloom/base/text.hpp"
#include "sim/link/commands.hpp"

namespace mavloom::sim {
namespace px4 {
namespace {

using msg::MavResult;

// PX4 explains a refused DO_SET_MODE to this component alone.
constexpr std::uint32_t mission_planner_component = 190;

Vec3 position_of(const ReceivedCommand& received, const Place& place, const Vec3& current) {
  const auto datum = autopilot::datum_as_read(autopilot::Firmware::px4, received.command);
  return received.autopilot.site().to_local(place, datum.value_or(autopilot::Datum::sea_level),
                                            current);
}

MavResult refuse_mode(const ReceivedCommand& received, Mode mode) {
  const std::string_view name = name_of(FlightStack::px4, mode);
  received.events.on_remark(Remark::mode_refused, name.front() + base::to_lower(name.substr(1)));
  return MavResult::temporarily_rejected;
}

MavResult change_mode(const ReceivedCommand& received, Mode mode) {
  if (!received.autopilot.can_enter(mode)) return refuse_mode(received, mode);
  received.autopilot.set_mode(mode);
  return MavResult::accepted;
}

MavResult set_mode(const ReceivedCommand& received) {
  const std::optional<Mode> mode = mode_asked_for(received);
  if (!mode || (!received.autopilot.can_enter(*mode) &&
                received.sender.component != mission_planner_component)) {
    return MavResult::temporarily_rejected;
  }
  return change_mode(received, *mode);
}

// A station cannot force PX4 to arm past its checks.
MavResult arm(const ReceivedCommand& received) {
  const Autopilot& autopilot = received.autopilot;
  if (!autopilot.is_armed() &&
      (!autopilot.arming_obstacles().empty() || !autopilot.setup_obstacle.empty())) {
    received.events.on_remark(Remark::arming_denied, {});
    return MavResult::temporarily_rejected;
  }
  received.autopilot.arm();
  return MavResult::accepted;
}

MavResult arm_or_disarm(const ReceivedCommand& received) {
  const auto& p = received.command.params;
  if (std::round(p[0]) == 1) return arm(received);
  if (std::round(p[0]) != 0) return MavResult::unsupported;
  if (!received.autopilot.is_landed() && p[1] != force_code) {
    received.events.on_remark(Remark::disarming_denied, {});
    return MavResult::temporarily_rejected;
  }
  received.autopilot.disarm(Remark::disarmed_by_command);
  return MavResult::accepted;
}

MavResult take_off(const ReceivedCommand& received) {
  if (!received.autopilot.can_enter(Mode::takeoff)) return refuse_mode(received, Mode::takeoff);
  received.autopilot.enter_takeoff(place_in(received.command));
  return MavResult::accepted;
}

MavResult reposition(const ReceivedCommand& received) {
  const auto& p = received.command.params;
  Autopilot& autopilot = received.autopilot;
  if (!has_first_flag(p[1]) && autopilot.mode() != Mode::hold) return MavResult::denied;
  const MavResult result = change_mode(received, Mode::hold);
  if (result != MavResult::accepted || !autopilot.is_armed()) return result;
  Guidance& guidance = autopilot.guidance();
  // A new height or heading keeps the old target's position. With neither, the aircraft stops
  // first.
  const bool stops = std::isnan(p[3]) && std::isnan(p[6]);
  if (stops) guidance.hold();
  const Vec3 current = guidance.target().flat() + down * autopilot.estimate().position.z;
  guidance.go_to(position_of(received, place_in(received.command), current));
  if (p[0] > 0) guidance.set_speed(std::min(p[0], top_speed));
  if (std::isfinite(p[3])) guidance.face(wrap_angle(p[3]));
  return result;
}

MavResult change_altitude(const ReceivedCommand& received) {
  if (received.autopilot.mode() != Mode::hold) return MavResult::temporarily_rejected;
  Guidance& guidance = received.autopilot.guidance();
  if (received.autopilot.is_armed())
    guidance.go_to(
        position_of(received, {NAN, NAN, received.command.params[0]}, guidance.target()));
  return MavResult::accepted;
}

MavResult change_speed(const ReceivedCommand& received) {
  const double speed = received.command.params[1];
  received.autopilot.guidance().set_speed(speed > 0 ? std::optional(std::min(speed, top_speed))
                                                    : std::nullopt);
  return MavResult::accepted;
}

MavResult set_home(const ReceivedCommand& received) {
  const bool is_here = received.command.params[0] > 0.5;
  if (is_here && received.autopilot.fails(Check::position)) return MavResult::temporarily_rejected;
  const Place home = is_here ? received.autopilot.place() : place_in(received.command);
  if (!is_on_earth(home)) return MavResult::denied;
  received.autopilot.set_home(home);
  return MavResult::accepted;
}

MavResult start_mission(const ReceivedCommand& received) {
  Autopilot& autopilot = received.autopilot;
  const double first = received.command.params[0];
  if (autopilot.mission().is_empty()) {
    received.events.on_remark(Remark::no_mission, {});
    return MavResult::denied;
  }
  if (!(first >= -1 && first < static_cast<double>(autopilot.mission().items().size())))
    return MavResult::denied;
  if (!autopilot.can_enter(Mode::mission)) return refuse_mode(received, Mode::mission);
  autopilot.start_mission(first < 0 ? std::nullopt
                                    : std::optional(static_cast<std::size_t>(first)));
  return arm(received);
}

constexpr CommandRule rules[] = {
    {msg::MavCmd::component_arm_disarm, arm_or_disarm},
    {msg::MavCmd::do_set_mode, set_mode},
    {msg::MavCmd::nav_takeoff, take_off},
    {msg::MavCmd::nav_land,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::land); }},
    {msg::MavCmd::nav_return_to_launch,
     [](const ReceivedCommand& received) { return change_mode(received, Mode::return_home); }},
    {msg::MavCmd::do_reposition, reposition},
    {msg::MavCmd::do_change_altitude, change_altitude},
    {msg::MavCmd::do_change_speed, change_speed},
    {msg::MavCmd::do_set_home, set_home},
    {msg::MavCmd::mission_start, start_mission},
};

}  // namespace
}  // namespace px4

std::span<const CommandRule> px4_commands() { return px4::rules; }

}  // namespace mavloom::sim
