#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/motors/motors.hpp"

// A controller that oscillates.

namespace mavloom::analysis {

/// In slower records an oscillation could hide, and any manoeuvre looks like one.
inline constexpr double min_swing_rate_hz = 4.5;

namespace signals {
/// How far the motors' commands swing to and fro against each other: the root of the mean square,
/// as a share of their range.
inline constexpr SignalDefinition motor_swing{"tuning.motors", "%", &motor_commands[0]};
/// The same of the roll or the pitch about its target.
inline constexpr SignalDefinition attitude_swing{"tuning.attitude", "deg", &target_roll, {&roll}};
}  // namespace signals

namespace rules {
inline constexpr Rule tuning_motors{
    .id = "tuning.motors",
    .title = "Motors swinging against each other",
    .signal = &signals::motor_swing,
    .threshold = 20,
    .hold_s = 4,
    .min_rate_hz = min_swing_rate_hz,
    .source = sources::reasoned,
    .scope = scopes::like_motors,
    .clear_share = share_for_means,
};
inline constexpr Rule tuning_attitude{
    .id = "tuning.attitude",
    .title = "Attitude swinging about its target",
    .signal = &signals::attitude_swing,
    .threshold = 5,
    .hold_s = 4,
    .min_rate_hz = min_swing_rate_hz,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
};
}  // namespace rules

namespace subjects::tuning {
extern const Subject subject;

/// A swing is measured over some seconds, so it must begin this much before something to precede
/// it.
inline constexpr double min_head_start_s = 3.5;
}  // namespace subjects::tuning

}  // namespace mavloom::analysis
