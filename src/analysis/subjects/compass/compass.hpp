#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/subjects/estimator/estimator.hpp"

// A compass that is disturbed or has failed.

namespace mavloom::analysis {

namespace signals {
/// The strength of the magnetic field.
inline constexpr SignalDefinition compass_field{"compass.field", "mG"};
inline constexpr SignalDefinition compass_unhealthy{"compass.unhealthy", ""};
/// How far the strength is from that at rest before the flight.
inline constexpr SignalDefinition compass_change{"compass.change", "%", &compass_field};
/// The time since its last new reading.
inline constexpr SignalDefinition compass_age{"compass.age", "s", &compass_field};
/// 1 while PX4 does not use a compass that it used earlier in the flight.
inline constexpr SignalDefinition compass_unused{"compass.unused", "", &compass_ratio};
/// As `compass_change`, for a compass that is not in use.
inline constexpr SignalDefinition compass_standby{"compass.standby", "%", &compass_field};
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
inline constexpr Rule compass_stale{
    .id = "compass.stale",
    .title = "No new reading from the compass",
    .signal = &signals::compass_age,
    .threshold = max_staleness_s,
    .source = sources::reasoned,
};
inline constexpr Rule compass_unused{
    .id = "compass.unused",
    .title = "Compass no longer used",
    .signal = &signals::compass_unused,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 5,
    .source = sources::own_flag,
    .if_absent = "only PX4 shows this, while it uses a compass",
};
inline constexpr Rule compass_standby{
    .id = "compass.standby",
    .title = "A standby compass's field changed",
    .signal = &signals::compass_standby,
    .threshold = 60,
    .hold_s = 2,
    .source = sources::ardupilot_wiki,
    .clear_share = share_for_means,
    .if_absent = "the log shows no second compass",
    .check = "Move the standby compass away from power leads, or set it not to be used.",
};
}  // namespace rules

namespace subjects::compass {
extern const Subject subject;
}  // namespace subjects::compass

}  // namespace mavloom::analysis
