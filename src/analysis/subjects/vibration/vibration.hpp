#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// Vibration that is too much for the accelerometers.

namespace mavloom::analysis {

namespace signals {
/// The autopilot's count of samples at the accelerometer's limit.
inline constexpr SignalDefinition clip_count{"clip_count", ""};
/// The rise of that count in this flight. As with `vibration`, a flight has that of its worst IMU.
inline constexpr SignalDefinition clipping{"clipping", "", &clip_count};
}  // namespace signals

namespace rules {
inline constexpr Rule vibration_high{
    .id = "vibration.high",
    .title = "High vibration",
    .signal = &signals::vibration,
    .threshold = 30,
    .px4_threshold = 4.905,
    .hold_s = 2,
    .source = "ArduPilot wiki; PX4 Flight Review",
    .topic = AlertTopic::vibration,
};
inline constexpr Rule vibration_severe{
    .id = "vibration.severe",
    .title = "Severe vibration",
    .signal = &signals::vibration,
    .threshold = 60,
    .px4_threshold = 9.81,
    .hold_s = 1,
    .source = "ArduPilot wiki; PX4 Flight Review",
};
inline constexpr Rule vibration_clipping{
    .id = "vibration.clipping",
    .title = "Accelerometer clipping",
    .signal = &signals::clipping,
    .threshold = 100,
    .source = sources::ardupilot_wiki,
    .clear_share = share_for_means,
};
}  // namespace rules

namespace subjects::vibration {
extern const Subject subject;
}  // namespace subjects::vibration

}  // namespace mavloom::analysis
