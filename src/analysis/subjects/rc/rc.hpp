#pragma once

#include "analysis/engine/subject.hpp"

// The link from the pilot's transmitter being lost.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition rc_lost{"rc.lost", ""};
/// The throttle channel, which stands in for `rc_lost` in a log without that flag.
inline constexpr SignalDefinition rc_throttle{"rc.throttle", "us"};
}  // namespace signals

namespace rules {
inline constexpr Rule rc_loss{
    .id = "rc.loss",
    .title = "RC link lost",
    .signal = &signals::rc_lost,
    .fault = FaultSide::flagged,
    .threshold = flag_threshold,
    .hold_s = 2,
    .source = sources::own_flag,
    .topic = AlertTopic::rc,
};
}  // namespace rules

namespace subjects::rc {
extern const Subject subject;
}  // namespace subjects::rc

}  // namespace mavloom::analysis
