#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// How far the aircraft leans, and how well it follows its attitude target.

namespace mavloom::analysis {

inline constexpr double on_its_side_deg = 90;

namespace signals {
inline constexpr SignalDefinition target_roll{"target.roll", "deg"};
inline constexpr SignalDefinition target_pitch{"target.pitch", "deg"};
/// These two run from 0 to 360, clockwise from north. On the wing, yaw has no target.
inline constexpr SignalDefinition yaw{"yaw", "deg"};
inline constexpr SignalDefinition target_yaw{"target.yaw", "deg"};
/// The angle between the thrust axis and the vertical.
inline constexpr SignalDefinition tilt{"tilt", "deg", &roll};
/// The same, but unknown in aerobatic modes.
inline constexpr SignalDefinition attitude_tilt{"attitude.tilt", "deg", &roll};
/// The angle between the demanded and the actual thrust axis, unknown in aerobatic modes.
inline constexpr SignalDefinition attitude_error{"attitude.error", "deg", &target_roll, {&roll}};
/// These five are what the first IMU felt. They are too dense for the report.
inline constexpr SignalDefinition roll_rate{"rate.roll", "deg/s"};
inline constexpr SignalDefinition pitch_rate{"rate.pitch", "deg/s"};
inline constexpr SignalDefinition yaw_rate{"rate.yaw", "deg/s"};
inline constexpr SignalDefinition lift{"force.lift", "m/s^2"};
inline constexpr SignalDefinition sideways_force{"force.sideways", "m/s^2"};
/// The rate of yaw either way, unknown in aerobatic modes.
inline constexpr SignalDefinition spin{"attitude.spin", "deg/s", &yaw_rate};
}  // namespace signals

namespace rules {
inline constexpr Rule attitude_tracking{
    .id = "attitude.tracking",
    .title = "Attitude away from its target",
    .signal = &signals::attitude_error,
    .threshold = 30,
    .hold_s = 0.5,
    .source = sources::anatele,
    .scope = scopes::rotorcraft,
    .shows_loss_of_control = true,
};
inline constexpr Rule attitude_upset{
    .id = "attitude.upset",
    .title = "Upset",
    .signal = &signals::attitude_tilt,
    .threshold = 60,
    .hold_s = 0.3,
    .source = "PX4's failure detector",
    .scope = scopes::multicopters,
    .shows_loss_of_control = true,
};
inline constexpr Rule attitude_spin{
    .id = "attitude.spin",
    .title = "Spinning",
    .signal = &signals::spin,
    .threshold = 300,
    .hold_s = 1,
    .source = "half more than either autopilot commands",
    .scope = scopes::rotorcraft,
    .shows_loss_of_control = true,
};
}  // namespace rules

namespace subjects::attitude {
extern const Subject subject;

/// Empty, unless the logged attitude is not the wing's while it flies on that.
std::string_view why_not_of_wing(const FlightSignals& flight);
}  // namespace subjects::attitude

}  // namespace mavloom::analysis
