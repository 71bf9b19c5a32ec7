#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// The autopilot taking itself to have landed while it is in the air.

namespace mavloom::analysis {

namespace signals {
/// How far it fell after each report of a landing, and 0 at other times.
inline constexpr SignalDefinition fall_after_landing{"land.fall", "m", &flying};
}  // namespace signals

namespace rules {
inline constexpr Rule land_detector{
    .id = "land.in_air",
    .title = "Landing detected in the air",
    .signal = &signals::fall_after_landing,
    .threshold = 4,
    .max_gap_s = 3,
    .source = sources::reasoned,
    .scope = scopes::rotorcraft,
    .clear_share = share_for_means,
    .if_absent = "the log has no periodic landed state",
};
}  // namespace rules

namespace subjects::land_detector {
extern const Subject subject;
}  // namespace subjects::land_detector

}  // namespace mavloom::analysis
