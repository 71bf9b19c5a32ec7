#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"

// A plane's surfaces, or a helicopter's tail, not doing what they are told.

namespace mavloom::analysis {

namespace signals {
/// How far a plane's attitude lies outside its recent targets, as a mean over three seconds. It is
/// 0 near the ground.
inline constexpr SignalDefinition control_error{"control.error", "deg", &target_roll, {&roll}};
}  // namespace signals

namespace rules {
inline constexpr Rule control_tracking{
    .id = "control.tracking",
    .title = "Plane away from its target attitude",
    .signal = &signals::control_error,
    .threshold = 15,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::planes,
    .clear_share = share_for_means,
    .shows_loss_of_control = true,
};
}  // namespace rules

namespace subjects::control {
extern const Subject subject;
}  // namespace subjects::control

}  // namespace mavloom::analysis
