#pragma once

#include "analysis/engine/subject.hpp"

// The autopilot's own supply failing.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition supply{"supply", "V"};
/// The supply's distance from its median in this flight.
inline constexpr SignalDefinition supply_swing{"supply.swing", "V", &supply};
}  // namespace signals

namespace rules {
inline constexpr Rule supply_low{
    .id = "supply.low",
    .title = "Board supply low",
    .signal = &signals::supply,
    .fault = FaultSide::below,
    .threshold = 4.6,
    .hold_s = 2,
    .source = sources::dronekit,
};
inline constexpr Rule supply_swing{
    .id = "supply.swing",
    .title = "Board supply unsteady",
    .signal = &signals::supply_swing,
    .threshold = 0.15,
    .hold_s = 2,
    .source = sources::ardupilot_wiki,
    .clear_share = share_for_means,
};
}  // namespace rules

namespace subjects::power {
extern const Subject subject;

/// Many boards read low all their lives, so only a fall by this much is a sign of anything.
inline constexpr double clear_drop_v = 0.3;
}  // namespace subjects::power

}  // namespace mavloom::analysis
