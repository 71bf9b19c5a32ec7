#pragma once

#include "analysis/engine/subject.hpp"

// A compass that is disturbed or has failed.

namespace mavloom::analysis {

namespace signals {
/// The strength of the magnetic field.
inline constexpr SignalDefinition compass_field{"compass.field", "mG"};
inline constexpr SignalDefinition compass_unhealthy{"compass.unhealthy", ""};
/// How far the strength is from that at rest before the flight.
inline constexpr SignalDefinition compass_change{"compass.change", "%", &compass_field};
}  // namespace signals

namespace rules {
inline constexpr Rule compass_interference{
    .id = "compass.interference",
    .title = "Magnetic field changed from that at rest",
    .signal = &signals::compass_change,
    .threshold = 30,
    .hold_s = 2,
    .source = sources::ardupilot_wiki,
    .clear_share = share_for_means,
};
inline constexpr Rule compass_field_high{
    .id = "compass.field_high",
    .title = "Magnetic field too strong",
    .signal = &signals::compass_field,
    .threshold = 875,
    .hold_s = 0.25,
    .source = "ArduPilot's arming check",
};
inline constexpr Rule compass_field_low{
    .id = "compass.field_low",
    .title = "Magnetic field too weak",
    .signal = &signals::compass_field,
    .fault = FaultSide::below,
    .threshold = 120,
    .hold_s = 0.25,
    .source = sources::ardupilot_wiki,
};
inline constexpr Rule compass_health{
    .id = "compass.health",
    .title = "Compass unhealthy",
    .signal = &signals::compass_unhealthy,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 2,
    .source = sources::own_flag,
    .topic = AlertTopic::compass,
};
}  // namespace rules

namespace subjects::compass {
extern const Subject subject;
}  // namespace subjects::compass

}  // namespace mavloom::analysis
