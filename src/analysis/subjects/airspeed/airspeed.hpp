#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// The airspeed sensor giving a wrong speed, or none.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition airspeed_unhealthy{"airspeed.unhealthy", ""};
/// The time since its last new reading.
inline constexpr SignalDefinition airspeed_age{"airspeed.age", "s", &airspeed};
/// How far its recent change differs from the ground speed's, beyond what a turn in wind explains.
inline constexpr SignalDefinition airspeed_mismatch{"airspeed.mismatch", "m/s", &airspeed};
/// The ground speed while it reads too little for the wing to be holding its height, and otherwise
/// 0.
inline constexpr SignalDefinition airspeed_shortfall{"airspeed.shortfall", "m/s", &airspeed};
}  // namespace signals

namespace rules {
inline constexpr std::string_view no_airspeed_sensor = "the log shows no airspeed sensor in use";

inline constexpr Rule airspeed_health{
    .id = "airspeed.health",
    .title = "Airspeed sensor unhealthy",
    .signal = &signals::airspeed_unhealthy,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 2,
    .source = sources::own_flag,
    .scope = scopes::winged,
    .topic = AlertTopic::airspeed,
};
inline constexpr Rule airspeed_stale{
    .id = "airspeed.stale",
    .title = "No new reading from the airspeed sensor",
    .signal = &signals::airspeed_age,
    .threshold = max_staleness_s,
    .source = sources::reasoned,
    .scope = scopes::planes,
    .if_absent = no_airspeed_sensor,
};
inline constexpr Rule airspeed_mismatch{
    .id = "airspeed.mismatch",
    .title = "Airspeed changed without the ground speed",
    .signal = &signals::airspeed_mismatch,
    .threshold = 7,
    .hold_s = 1,
    .source = sources::reasoned,
    .scope = scopes::planes,
    .clear_share = share_for_means,
    .if_absent = no_airspeed_sensor,
};
inline constexpr Rule airspeed_low{
    .id = "airspeed.low",
    .title = "Airspeed too low to be true",
    .signal = &signals::airspeed_shortfall,
    .threshold = 8,
    .hold_s = 3,
    .source = sources::reasoned,
    .scope = scopes::planes,
    .if_absent = no_airspeed_sensor,
};
}  // namespace rules

namespace subjects::airspeed {
extern const Subject subject;

/// The lowest airspeed that the autopilot is set to fly at, or unknown.
double lowest_set(const SessionData& session);

/// The readings in a flight, or none if the sensor is not used or reads nothing.
Points believed(const FlightSignals& flight);
}  // namespace subjects::airspeed

}  // namespace mavloom::analysis
