#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// The estimator in use doubting or rejecting its sensors.

namespace mavloom::analysis {

namespace signals {
/// These four are innovation ratios: above 1, the estimator rejects the measurement.
inline constexpr SignalDefinition velocity_ratio{"estimator.velocity", ""};
inline constexpr SignalDefinition position_ratio{"estimator.position", ""};
inline constexpr SignalDefinition height_ratio{"estimator.height", ""};
inline constexpr SignalDefinition compass_ratio{"estimator.compass", ""};
/// The highest of the four.
inline constexpr SignalDefinition worst_ratio{"estimator.worst", "", &velocity_ratio};
/// The second highest of velocity, position and compass.
inline constexpr SignalDefinition second_ratio{"estimator.second", "", &velocity_ratio};
/// The highest ratio of each estimator that runs. Instance 0 is the one in use.
inline constexpr SignalDefinition lane_ratio{"estimator.lane", ""};
inline constexpr SignalDefinition standby_ratio{"estimator.standby", "", &lane_ratio};
/// How far the estimated change of height lies beyond both the barometer's and the GPS's.
inline constexpr SignalDefinition height_drift{
    "estimator.drift", "m", &barometer_height, {&height, &climb}};
/// The same for the estimated rate of climb, which rests on the accelerometers.
inline constexpr SignalDefinition climb_error{
    "estimator.climb", "m/s", &barometer_height, {&climb}};
}  // namespace signals

namespace rules {
inline constexpr std::string_view rejection_source = "the estimator's rejection limit";

inline constexpr Rule estimator_velocity{
    .id = "estimator.velocity",
    .title = "Velocity rejected",
    .signal = &signals::velocity_ratio,
    .threshold = 1,
    .hold_s = 2,
    .source = rejection_source,
};
inline constexpr Rule estimator_position{
    .id = "estimator.position",
    .title = "Position rejected",
    .signal = &signals::position_ratio,
    .threshold = 1,
    .hold_s = 2,
    .source = rejection_source,
};
inline constexpr Rule estimator_height{
    .id = "estimator.height",
    .title = "Height rejected",
    .signal = &signals::height_ratio,
    .threshold = 1,
    .hold_s = 2,
    .source = rejection_source,
};
inline constexpr Rule estimator_compass{
    .id = "estimator.compass",
    .title = "Compass rejected",
    .signal = &signals::compass_ratio,
    .threshold = 1,
    .hold_s = 2,
    .source = rejection_source,
};
inline constexpr Rule estimator_warning{
    .id = "estimator.warning",
    .title = "Estimator ratio raised",
    .signal = &signals::worst_ratio,
    .threshold = 0.5,
    .hold_s = 2,
    .source = "PX4 ecl_ekf_analysis",
};
inline constexpr Rule estimator_failsafe{
    .id = "estimator.failsafe",
    .title = "Two estimator ratios high",
    .signal = &signals::second_ratio,
    .threshold = 0.8,
    .hold_s = 1,
    .source = sources::ardupilot_wiki,
    .topic = AlertTopic::estimator,
};
inline constexpr Rule estimator_drift{
    .id = "estimator.drift",
    .title = "Estimated height at odds with the sensors",
    .signal = &signals::height_drift,
    .threshold = 10,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
};
inline constexpr Rule estimator_climb{
    .id = "estimator.climb",
    .title = "Estimated rate of climb at odds with the sensors",
    .signal = &signals::climb_error,
    .threshold = 1.5,
    .hold_s = 2,
    .source = sources::reasoned,
    .scope = scopes::aircraft,
    .clear_share = share_for_means,
};
inline constexpr Rule estimator_standby{
    .id = "estimator.standby",
    .title = "A standby estimator rejected its sensors",
    .signal = &signals::standby_ratio,
    .threshold = 1,
    .hold_s = 2,
    .source = rejection_source,
    .if_absent = "the log shows no second estimator",
    .check =
        "Check the calibration of the standby IMU and compass, which would take over after a "
        "fault.",
};
}  // namespace rules

namespace subjects::estimator {
extern const Subject subject;
}  // namespace subjects::estimator

}  // namespace mavloom::analysis
