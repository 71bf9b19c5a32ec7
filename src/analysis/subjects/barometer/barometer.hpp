#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"
#include "analysis/subjects/gps/gps.hpp"

// The barometer in use giving a wrong height, or none.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition barometer_unhealthy{"barometer.unhealthy", ""};
/// The time since its last new reading.
inline constexpr SignalDefinition barometer_age{"barometer.age", "s", &barometer_height};
/// How far its change of height lies beyond both the GPS's and that of the rate of climb.
inline constexpr SignalDefinition barometer_error{
    "barometer.error", "m", &gps_height, {&barometer_height, &climb}};
/// How far a second barometer has moved away from the one in use.
inline constexpr SignalDefinition barometer_standby{"barometer.standby", "m", &barometer_height};
}  // namespace signals

namespace rules {
inline constexpr Rule barometer_error{
    .id = "barometer.error",
    .title = "Barometer at odds with GPS and rate of climb",
    .signal = &signals::barometer_error,
    .threshold = 8,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
};
inline constexpr Rule barometer_stale{
    .id = "barometer.stale",
    .title = "No new reading from the barometer",
    .signal = &signals::barometer_age,
    .threshold = max_staleness_s,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
};
inline constexpr Rule barometer_health{
    .id = "barometer.health",
    .title = "Barometer unhealthy",
    .signal = &signals::barometer_unhealthy,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 2,
    .source = sources::own_flag,
    .topic = AlertTopic::barometer,
};
inline constexpr Rule barometer_standby{
    .id = "barometer.standby",
    .title = "A standby barometer disagrees",
    .signal = &signals::barometer_standby,
    .threshold = 10,
    .hold_s = 5,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
    .if_absent = "the log shows no second barometer",
    .check = "Compare the barometers on the bench, and shield both from light and moving air.",
};
}  // namespace rules

namespace subjects::barometer {
extern const Subject subject;
}  // namespace subjects::barometer

}  // namespace mavloom::analysis
