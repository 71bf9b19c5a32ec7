#pragma once

#include "analysis/engine/subject.hpp"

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
}  // namespace rules

namespace subjects::estimator {
extern const Subject subject;
}  // namespace subjects::estimator

}  // namespace mavloom::analysis
