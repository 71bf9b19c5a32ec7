#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/motors/motors.hpp"

// All motors together giving too little thrust.

namespace mavloom::analysis {

namespace signals {
/// The rate of descent while it is level and at full throttle, and otherwise 0.
inline constexpr SignalDefinition thrust_sink{"thrust.sink", "m/s", &throttle, {&climb}};
/// The throttle while it does not climb, and otherwise 0.
inline constexpr SignalDefinition thrust_effort{"thrust.effort", "%", &throttle, {&climb}};
/// A sudden and lasting rise in the thrust that steady flight needs.
inline constexpr SignalDefinition thrust_step{"thrust.step", "%", &motor_commands[0], {&height}};
/// The mean throttle of the last ten seconds if they were level flight, and otherwise 0.
inline constexpr SignalDefinition hover_throttle{"thrust.hover", "%", &throttle, {&climb}};
}  // namespace signals

namespace rules {
inline constexpr Rule thrust_loss{
    .id = "thrust.loss",
    .title = "Sinking at full throttle",
    .signal = &signals::thrust_sink,
    .threshold = 0.2,
    .hold_s = 1,
    .source = sources::crash_check,
    .scope = scopes::multicopters,
};
inline constexpr Rule thrust_exhausted{
    .id = "thrust.exhausted",
    .title = "Full throttle without a climb",
    .signal = &signals::thrust_effort,
    .threshold = 90,
    .hold_s = 3,
    .source = sources::crash_check,
    .scope = scopes::multicopters,
};
inline constexpr Rule thrust_step{
    .id = "thrust.step",
    .title = "Sudden rise in the thrust needed",
    .signal = &signals::thrust_step,
    .threshold = 20,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::like_motors,
    .clear_share = share_for_means,
};
inline constexpr Rule thrust_margin{
    .id = "thrust.margin",
    .title = "Hovering near full throttle",
    .signal = &signals::hover_throttle,
    .threshold = 75,
    .hold_s = 5,
    .source = sources::reasoned,
    .scope = scopes::multicopters,
    .clear_share = share_for_means,
    .check =
        "Take weight off, or fit larger propellers or motors: little thrust is left for gusts or "
        "an ageing battery.",
};
}  // namespace rules

namespace subjects::thrust {
extern const Subject subject;
}  // namespace subjects::thrust

}  // namespace mavloom::analysis
