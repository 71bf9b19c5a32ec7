#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// Stretches that an on-board log lacks.

namespace mavloom::analysis {

namespace signals {
/// The time since the attitude was last logged.
inline constexpr SignalDefinition log_gap{"log.gap", "s", &roll};
}  // namespace signals

namespace rules {
inline constexpr Rule log_gap{
    .id = "log.gap",
    .title = "Gap in the log",
    .signal = &signals::log_gap,
    .threshold = 1,
    .source = sources::reasoned,
    .if_absent = "it is for an on-board log of the attitude",
};
}  // namespace rules

namespace subjects::logging {
extern const Subject subject;
}  // namespace subjects::logging

}  // namespace mavloom::analysis
