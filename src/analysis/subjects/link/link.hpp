#pragma once

#include "analysis/engine/subject.hpp"

// The link to the ground station being lost, or growing weak.

namespace mavloom::analysis {

namespace signals {
/// The autopilot's flag that it hears no ground station.
inline constexpr SignalDefinition link_lost{"link.lost", ""};
/// The share of the vehicle's frames that went missing in the last few seconds.
inline constexpr SignalDefinition frame_loss{"link.frame_loss", "%"};
/// For how long one end has not heard the other.
inline constexpr SignalDefinition link_silence{"link.silence", "s", &link_lost};
}  // namespace signals

namespace rules {
inline constexpr Rule link_loss{
    .id = "link.loss",
    .title = "Ground link silent",
    .signal = &signals::link_silence,
    .threshold = 5,
    .max_gap_s = 5,
    .source = "ArduPilot's FS_GCS_TIMEOUT",
    .topic = AlertTopic::link,
};
inline constexpr Rule link_weak{
    .id = "link.weak",
    .title = "Most frames lost",
    .signal = &signals::frame_loss,
    .threshold = 50,
    .hold_s = 5,
    .source = sources::reasoned,
    .clear_share = share_for_means,
};
}  // namespace rules

namespace subjects::link {
extern const Subject subject;
}  // namespace subjects::link

}  // namespace mavloom::analysis
