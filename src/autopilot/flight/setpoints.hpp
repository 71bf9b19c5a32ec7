#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "autopilot/flight/situation.hpp"
#include "mavloom/autopilot/setpoint.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/messages/set_attitude_target.hpp"
#include "mavloom/messages/set_position_target_local_ned.hpp"

namespace mavloom::autopilot {

/// The mode in which a vehicle follows setpoints.
std::string_view setpoint_mode(Firmware firmware);

/// PX4 enters that mode only while setpoints come, and leaves it by a failsafe when they stop.
/// ArduPilot takes commands in the same mode, and a setpoint there undoes them.
inline bool needs_steady_setpoints(Firmware firmware) { return firmware == Firmware::px4; }

/// Fails unless the vehicle is under way, and waits for orders. `own_mode` is the one that the
/// program's last manoeuvre left it in, if there was one. Any other may be a pilot's or a
/// failsafe's.
Result<> check_free_for_setpoints(const Situation& now, const std::optional<std::string>& own_mode);

/// The parameter that says whether this vehicle takes a thrust, if that must be read first.
std::optional<std::string_view> thrust_parameter(const Setpoint& setpoint, Firmware firmware);

/// `thrust_setting` is that parameter's value.
Result<> check_setpoint(const Setpoint& setpoint, const Situation& now,
                        std::optional<double> thrust_setting);

/// The setpoint that brings a vehicle to rest after `last`, or levels a plane.
Setpoint stopping_setpoint(const Setpoint& last, const Situation& now);

struct SetpointFrame {
  std::array<double, 3> home_ned_m{};  ///< In the estimator's axes.
  double heading_rad = 0;              ///< The one to keep.
  bool is_rover = false;
};

using SetpointMessage = std::variant<msg::SetPositionTargetLocalNed, msg::SetAttitudeTarget>;
SetpointMessage setpoint_message(const Setpoint& setpoint, const SetpointFrame& frame);

}  // namespace mavloom::autopilot
