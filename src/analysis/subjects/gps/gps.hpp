#pragma once

#include "analysis/engine/subject.hpp"

// The GPS in use losing its fix, or giving a wrong position.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition gps_fix{"gps.fix", ""};
inline constexpr SignalDefinition gps_satellites{"gps.satellites", ""};
inline constexpr SignalDefinition gps_hdop{"gps.hdop", ""};
inline constexpr SignalDefinition gps_accuracy{"gps.accuracy", "m"};
/// The signals of one fix come from the same records, as does `ground_speed`.
inline constexpr SignalDefinition gps_latitude{"gps.latitude", "deg"};
inline constexpr SignalDefinition gps_longitude{"gps.longitude", "deg"};
inline constexpr SignalDefinition gps_course{"gps.course", "deg"};
/// The time that the fix itself gives, where the record has one.
inline constexpr SignalDefinition gps_time{"gps.time", "s"};
/// How far the position has lately moved beyond what its own velocity accounts for.
inline constexpr SignalDefinition gps_jump{"gps.jump", "m", &gps_latitude};
inline constexpr SignalDefinition gps_height{"gps.height", "m"};
inline constexpr SignalDefinition gps_climb{"gps.climb", "m/s"};
/// The time since its last new position.
inline constexpr SignalDefinition gps_age{"gps.age", "s", &gps_latitude};
/// The fix type of a receiver that is not in use.
inline constexpr SignalDefinition gps_standby{"gps.standby", "", &gps_fix};
}  // namespace signals

namespace rules {
/// The fix type of a 3D fix, which every format numbers alike.
inline constexpr double fix_type_3d = 3;

inline constexpr Rule gps_loss{
    .id = "gps.loss",
    .title = "GPS fix lost",
    .signal = &signals::gps_fix,
    .fault = FaultSide::below,
    .threshold = fix_type_3d,
    .hold_s = 2,
    .source = "a 3D fix",
    .topic = AlertTopic::gps_loss,
};
inline constexpr Rule gps_glitch{
    .id = "gps.glitch",
    .title = "GPS position jumped",
    .signal = &signals::gps_jump,
    .threshold = 8,
    .hold_s = 1,
    .source = sources::reasoned,
    .clear_share = share_for_means,
    .topic = AlertTopic::gps_glitch,
};
inline constexpr Rule gps_hdop{
    .id = "gps.hdop",
    .title = "Poor satellite geometry",
    .signal = &signals::gps_hdop,
    .threshold = 2,
    .hold_s = 2,
    .source = sources::ardupilot_wiki,
};
inline constexpr Rule gps_satellites{
    .id = "gps.satellites",
    .title = "Few satellites",
    .signal = &signals::gps_satellites,
    .fault = FaultSide::below,
    .threshold = 5,
    .hold_s = 2,
    .source = sources::dronekit,
};
inline constexpr Rule gps_accuracy{
    .id = "gps.accuracy",
    .title = "Poor GPS accuracy",
    .signal = &signals::gps_accuracy,
    .threshold = 5,
    .hold_s = 2,
    .source = "ArduPilot's EKF3 GPS check",
};
inline constexpr Rule gps_stale{
    .id = "gps.stale",
    .title = "No new reading from the GPS",
    .signal = &signals::gps_age,
    .threshold = max_staleness_s,
    .source = sources::reasoned,
};
inline constexpr Rule gps_standby{
    .id = "gps.standby",
    .title = "A standby GPS had no fix",
    .signal = &signals::gps_standby,
    .fault = FaultSide::below,
    .threshold = fix_type_3d,
    .hold_s = 5,
    .source = "a 3D fix",
    .if_absent = "the log shows no second GPS",
    .check = "Check the standby GPS's cable and view of the sky: it could not have taken over.",
};
}  // namespace rules

namespace subjects::gps {
extern const Subject subject;
}  // namespace subjects::gps

}  // namespace mavloom::analysis
