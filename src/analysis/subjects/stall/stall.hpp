#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// A wing that no longer flies.

namespace mavloom::analysis {

namespace signals {
/// How far the nose points above the path while it does not climb, and otherwise 0.
inline constexpr SignalDefinition angle_of_attack{"stall.angle", "deg", &roll};
}  // namespace signals

namespace rules {
inline constexpr Rule wing_stall{
    .id = "wing.stall",
    .title = "Nose far above the flight path",
    .signal = &signals::angle_of_attack,
    .threshold = 25,
    .hold_s = 0.5,
    .source = "past the stall of any wing",
    .scope = scopes::planes,
    .clear_share = share_for_means,
    .shows_loss_of_control = true,
};
}  // namespace rules

namespace subjects::stall {
extern const Subject subject;
}  // namespace subjects::stall

}  // namespace mavloom::analysis
