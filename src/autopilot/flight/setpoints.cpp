#include "autopilot/flight/setpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "mavloom/autopilot/command_preparation.hpp"

namespace mavloom::autopilot {
namespace {

// These bounds catch a value in the wrong unit.
constexpr double fastest_setpoint_m_s = 50;
constexpr double steepest_setpoint_rad = std::numbers::pi / 3;
constexpr double full_turn_rad = 2 * std::numbers::pi;

// Without this bit of GUID_OPTIONS, ArduCopter reads a thrust as a climb rate, and 0.5 as none.
constexpr unsigned thrust_is_thrust = 1U << 3U;
constexpr double thrust_that_holds_height = 0.5;

bool is_within(double value, double bound) { return std::abs(value) <= bound; }

Result<> require(bool is_sound, const char* problem, ErrorCode code = ErrorCode::invalid_argument) {
  return is_sound ? Result<>() : fail(code, problem);
}

struct SetpointChecker {
  const Situation& now;
  std::optional<double> thrust_setting;

  Result<> operator()(const Position& at) const {
    const bool is_near = is_within(std::hypot(at.north_m, at.east_m), target_bounds::distance) &&
                         is_within(at.height_m, target_bounds::rise);
    if (!is_near) return require(false, "the position is implausibly far from home");
    if (!now.is_rover() && at.height_m <= 0 && at.height_m < now.status.height_m.value_or(1) - 1) {
      return require(false, "the position is not above home; descend by velocity, or land");
    }
    return moving(at.height_m, at.yaw_rad.value_or(0));
  }

  Result<> operator()(const Velocity& at) const {
    return speed(std::hypot(at.north_m_s, at.east_m_s, at.climb_m_s)).and_then([&] {
      return moving(at.climb_m_s, at.yaw_rad.value_or(0));
    });
  }

  Result<> operator()(const BodyVelocity& at) const {
    if (now.is_rover() && at.right_m_s != 0)
      return require(false, "a rover cannot move sideways", ErrorCode::unsupported);
    return speed(std::hypot(at.forward_m_s, at.right_m_s, at.climb_m_s)).and_then([&] {
      return moving(at.climb_m_s, at.yaw_rate_rad_s);
    });
  }

  Result<> operator()(const Attitude& at) const {
    if (now.is_rover() || (now.is_quadplane() && !now.is_on_wings())) {
      return require(false, "a rover or a hovering quadplane takes no attitude",
                     ErrorCode::unsupported);
    }
    const bool is_sound = is_within(at.roll_rad, steepest_setpoint_rad) &&
                          is_within(at.pitch_rad, steepest_setpoint_rad) &&
                          is_within(at.yaw_rad.value_or(0), full_turn_rad) &&
                          is_within(at.thrust.value_or(0) - 0.5, 0.5);
    if (!is_sound)
      return require(
          false, "give angles in radians, a tilt of at most 60 degrees, and a thrust from 0 to 1");
    const bool takes_thrust =
        now.status.firmware != Firmware::copter ||
        (static_cast<unsigned>(std::clamp(thrust_setting.value_or(0), 0.0, 1e9)) &
         thrust_is_thrust) != 0;
    if (takes_thrust)
      return require(at.thrust.has_value(), "this vehicle needs a thrust with an attitude",
                     ErrorCode::unsupported);
    return require(!at.thrust,
                   "this ArduCopter would read the thrust as a climb rate; give none, and it holds "
                   "its height, or set bit 3 of GUID_OPTIONS",
                   ErrorCode::unsupported);
  }

  static Result<> speed(double speed_m_s) {
    return require(speed_m_s <= fastest_setpoint_m_s,
                   "the velocity is implausibly fast, or not a number");
  }

  Result<> moving(double upward, double turn) const {
    if (now.is_on_wings() || now.is_quadplane()) {
      return require(false,
                     "a plane or a quadplane follows no position or velocity; use go_to, or an "
                     "attitude on wings",
                     ErrorCode::unsupported);
    }
    if (now.is_rover() && upward != 0)
      return require(false, "a rover cannot climb", ErrorCode::unsupported);
    return require(is_within(turn, full_turn_rad), "give the yaw in radians");
  }
};

struct SetpointEncoder {
  using Mask = msg::PositionTargetTypemask;
  static constexpr Mask no_acceleration = Mask::ax_ignore | Mask::ay_ignore | Mask::az_ignore;
  static constexpr Mask only_position =
      no_acceleration | Mask::vx_ignore | Mask::vy_ignore | Mask::vz_ignore;
  static constexpr Mask only_velocity =
      no_acceleration | Mask::x_ignore | Mask::y_ignore | Mask::z_ignore;

  const SetpointFrame& frame;

  SetpointMessage operator()(const Position& at) const {
    const auto& [north, east, down] = frame.home_ned_m;
    return facing(at.yaw_rad, {.coordinate_frame = msg::MavFrame::local_ned,
                               .type_mask = only_position,
                               .x = static_cast<float>(north + at.north_m),
                               .y = static_cast<float>(east + at.east_m),
                               .z = static_cast<float>(down - at.height_m)});
  }

  SetpointMessage operator()(const Velocity& at) const {
    // A rover would take a velocity of zero to point north, and turn there.
    if (frame.is_rover && at.north_m_s == 0 && at.east_m_s == 0 && !at.yaw_rad)
      return (*this)(BodyVelocity{});
    return facing(at.yaw_rad, {.coordinate_frame = msg::MavFrame::local_ned,
                               .type_mask = only_velocity,
                               .vx = static_cast<float>(at.north_m_s),
                               .vy = static_cast<float>(at.east_m_s),
                               .vz = static_cast<float>(-at.climb_m_s)});
  }

  SetpointMessage operator()(const BodyVelocity& at) const {
    return msg::SetPositionTargetLocalNed{.coordinate_frame = msg::MavFrame::body_ned,
                                          .type_mask = only_velocity | Mask::yaw_ignore,
                                          .vx = static_cast<float>(at.forward_m_s),
                                          .vy = static_cast<float>(at.right_m_s),
                                          .vz = static_cast<float>(-at.climb_m_s),
                                          .yaw_rate = static_cast<float>(at.yaw_rate_rad_s)};
  }

  SetpointMessage operator()(const Attitude& at) const {
    using enum msg::AttitudeTargetTypemask;
    const double yaw = at.yaw_rad.value_or(frame.heading_rad);
    const double cr = std::cos(at.roll_rad / 2);
    const double sr = std::sin(at.roll_rad / 2);
    const double cp = std::cos(at.pitch_rad / 2);
    const double sp = std::sin(at.pitch_rad / 2);
    const double cy = std::cos(yaw / 2);
    const double sy = std::sin(yaw / 2);
    return msg::SetAttitudeTarget{
        .type_mask = body_roll_rate_ignore | body_pitch_rate_ignore | body_yaw_rate_ignore,
        .q = {static_cast<float>(cr * cp * cy + sr * sp * sy),
              static_cast<float>(sr * cp * cy - cr * sp * sy),
              static_cast<float>(cr * sp * cy + sr * cp * sy),
              static_cast<float>(cr * cp * sy - sr * sp * cy)},
        .thrust = static_cast<float>(at.thrust.value_or(thrust_that_holds_height))};
  }

  // Left to itself, ArduCopter would turn to where it flies, and PX4 would not. A rover must.
  SetpointMessage facing(std::optional<double> yaw_rad,
                         msg::SetPositionTargetLocalNed target) const {
    target.type_mask = target.type_mask | Mask::yaw_rate_ignore;
    if (frame.is_rover && !yaw_rad) target.type_mask = target.type_mask | Mask::yaw_ignore;
    target.yaw = static_cast<float>(yaw_rad.value_or(frame.heading_rad));
    return target;
  }
};

}  // namespace

std::string_view setpoint_mode(Firmware firmware) {
  return firmware == Firmware::px4 ? "OFFBOARD" : "GUIDED";
}

Result<> check_free_for_setpoints(const Situation& now,
                                  const std::optional<std::string>& own_mode) {
  using enum Firmware;
  const VehicleStatus& status = now.status;
  if (status.firmware != px4 && status.firmware != copter && status.firmware != plane &&
      status.firmware != rover) {
    return fail(ErrorCode::unsupported,
                "only ArduPilot's and PX4's copters, planes and rovers take setpoints so");
  }
  if (!status.armed) return fail(ErrorCode::refused, "it is disarmed");
  if (status.in_air == false)
    return fail(ErrorCode::refused, "it is on the ground; take off first");
  if (status.in_failsafe)
    return fail(ErrorCode::refused, "it is in a failsafe, in mode " + status.mode);
  if (now.is_beyond_fence)
    return fail(ErrorCode::refused, "it is beyond its fence; go_to brings it back");
  const bool is_holding = status.mode == "HOLD" || status.mode == "BRAKE" ||
                          (status.firmware == plane && status.mode == "LOITER");
  // PX4 always waits in HOLD, so a program that has just begun may take it from there.
  if (status.mode == setpoint_mode(status.firmware) ||
      (is_holding && status.mode == own_mode.value_or("HOLD")))
    return {};
  return fail(ErrorCode::refused,
              fmt::format("it is in mode {}, which a pilot may have chosen; hold takes it over",
                          status.mode));
}

std::optional<std::string_view> thrust_parameter(const Setpoint& setpoint, Firmware firmware) {
  if (firmware == Firmware::copter && std::holds_alternative<Attitude>(setpoint))
    return "GUID_OPTIONS";
  return std::nullopt;
}

Result<> check_setpoint(const Setpoint& setpoint, const Situation& now,
                        std::optional<double> thrust_setting) {
  return std::visit(SetpointChecker{now, thrust_setting}, setpoint);
}

Setpoint stopping_setpoint(const Setpoint& last, const Situation& now) {
  const auto* attitude = std::get_if<Attitude>(&last);
  if (attitude != nullptr && now.is_on_wings()) return Attitude{.thrust = attitude->thrust};
  return BodyVelocity{};
}

SetpointMessage setpoint_message(const Setpoint& setpoint, const SetpointFrame& frame) {
  return std::visit(SetpointEncoder{frame}, setpoint);
}

}  // namespace mavloom::autopilot
