#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// A plane's or VTOL's forward drive giving too little thrust.

namespace mavloom::analysis {

namespace signals {
/// The share of its allowed throttle while it gains no energy at a speed far below one that it held
/// earlier, and otherwise 0.
inline constexpr SignalDefinition drive_effort{"drive.effort", "%", &forward_throttle};
/// The throttle while it stays far too slow for its wing, and otherwise 0.
inline constexpr SignalDefinition transition_effort{"drive.transition", "%", &forward_throttle};
}  // namespace signals

namespace rules {
inline constexpr Rule drive_loss{
    .id = "drive.loss",
    .title = "Full throttle without speed or climb",
    .signal = &signals::drive_effort,
    .threshold = 90,
    .hold_s = 5,
    .source = sources::reasoned,
    .scope = scopes::planes,
};
inline constexpr Rule drive_transition{
    .id = "drive.transition",
    .title = "Transition without gaining speed",
    .signal = &signals::transition_effort,
    .threshold = 60,
    .hold_s = 6,
    .source = sources::reasoned,
    .scope = scopes::transitions,
};
}  // namespace rules

namespace subjects::drive {
extern const Subject subject;
}  // namespace subjects::drive

}  // namespace mavloom::analysis
