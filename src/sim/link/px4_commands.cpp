// As PX4 1.18's commander and navigator take commands. It never looks at a frame, every height is
// above sea level, 0 is a value, and only NaN is unset.

#include "mavloom/autopilot/command_reading.hpp"
#include "mavloom/base/text.hpp"
#include "sim/link/commands.hpp"

namespace mavloom::sim {
namespace px4 {
namespace {

using msg::MavResult;

// PX4 explains a refused DO_SET_MODE to this component alone.
constexpr std::uint32_t mission_planner_component = 190;

Vec3 position_of(const Order& order, const Place& place, const Vec3& current) {
  const auto datum = autopilot::datum_as_read(autopilot::Firmware::px4, order.command);
  return order.autopilot.site().to_local(place, datum.value_or(autopilot::Datum::sea_level),
                                         current);
}

MavResult refuse_mode(const Order& order, Mode mode) {
  const std::string_view name = name_of(Flavour::px4, mode);
  order.events.on_remark(Remark::mode_refused, name.front() + base::to_lower(name.substr(1)));
  return MavResult::temporarily_rejected;
}

MavResult change_mode(const Order& order, Mode mode) {
  if (!order.autopilot.can_enter(mode)) return refuse_mode(order, mode);
  order.autopilot.set_mode(mode);
  return MavResult::accepted;
}

MavResult set_mode(const Order& order) {
  const std::optional<Mode> mode = mode_asked_for(order);
  if (!mode ||
      (!order.autopilot.can_enter(*mode) && order.sender.component != mission_planner_component)) {
    return MavResult::temporarily_rejected;
  }
  return change_mode(order, *mode);
}

// A station cannot force it past its checks.
MavResult arm(const Order& order) {
  if (!order.autopilot.is_armed() && !order.autopilot.arming_obstacles().empty()) {
    order.events.on_remark(Remark::arming_denied, {});
    return MavResult::temporarily_rejected;
  }
  order.autopilot.arm();
  return MavResult::accepted;
}

MavResult arm_or_disarm(const Order& order) {
  const auto& p = order.command.params;
  if (std::round(p[0]) == 1) return arm(order);
  if (std::round(p[0]) != 0) return MavResult::unsupported;
  if (!order.autopilot.is_landed() && p[1] != force_code) {
    order.events.on_remark(Remark::disarming_denied, {});
    return MavResult::temporarily_rejected;
  }
  order.autopilot.disarm(Remark::disarmed_by_command);
  return MavResult::accepted;
}

MavResult take_off(const Order& order) {
  if (!order.autopilot.can_enter(Mode::takeoff)) return refuse_mode(order, Mode::takeoff);
  order.autopilot.enter_takeoff(place_in(order.command));
  return MavResult::accepted;
}

MavResult reposition(const Order& order) {
  const auto& p = order.command.params;
  Autopilot& autopilot = order.autopilot;
  if (!has_first_flag(p[1]) && autopilot.mode() != Mode::hold) return MavResult::denied;
  const MavResult result = change_mode(order, Mode::hold);
  if (result != MavResult::accepted || !autopilot.is_armed()) return result;
  Guidance& guidance = autopilot.guidance();
  // A new height or heading keeps the old target's position. With nothing at all it stops.
  const bool stops = std::isnan(p[3]) && std::isnan(p[6]);
  if (stops) guidance.hold();
  const Vec3 current = guidance.target().flat() + down * autopilot.estimate().position.z;
  guidance.go_to(position_of(order, place_in(order.command), current));
  if (p[0] > 0) guidance.set_speed(std::min(p[0], top_speed));
  if (std::isfinite(p[3])) guidance.face(wrap_angle(p[3]));
  return result;
}

MavResult change_altitude(const Order& order) {
  if (order.autopilot.mode() != Mode::hold) return MavResult::temporarily_rejected;
  Guidance& guidance = order.autopilot.guidance();
  if (order.autopilot.is_armed())
    guidance.go_to(position_of(order, {NAN, NAN, order.command.params[0]}, guidance.target()));
  return MavResult::accepted;
}

MavResult change_speed(const Order& order) {
  const double speed = order.command.params[1];
  order.autopilot.guidance().set_speed(speed > 0 ? std::optional(std::min(speed, top_speed))
                                                 : std::nullopt);
  return MavResult::accepted;
}

MavResult set_home(const Order& order) {
  const bool is_here = order.command.params[0] > 0.5;
  if (is_here && order.autopilot.fails(Check::position)) return MavResult::temporarily_rejected;
  const Place home = is_here ? order.autopilot.place() : place_in(order.command);
  if (!is_on_earth(home)) return MavResult::denied;
  order.autopilot.set_home(home);
  return MavResult::accepted;
}

MavResult start_mission(const Order& order) {
  Autopilot& autopilot = order.autopilot;
  const double first = order.command.params[0];
  if (autopilot.mission().is_empty()) {
    order.events.on_remark(Remark::no_mission, {});
    return MavResult::denied;
  }
  if (!(first >= -1 && first < static_cast<double>(autopilot.mission().items().size())))
    return MavResult::denied;
  if (!autopilot.can_enter(Mode::mission)) return refuse_mode(order, Mode::mission);
  autopilot.start_mission(first < 0 ? std::nullopt
                                    : std::optional(static_cast<std::size_t>(first)));
  return arm(order);
}

constexpr CommandRule rules[] = {
    {msg::MavCmd::component_arm_disarm, arm_or_disarm},
    {msg::MavCmd::do_set_mode, set_mode},
    {msg::MavCmd::nav_takeoff, take_off},
    {msg::MavCmd::nav_land, [](const Order& order) { return change_mode(order, Mode::land); }},
    {msg::MavCmd::nav_return_to_launch,
     [](const Order& order) { return change_mode(order, Mode::return_home); }},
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
