#pragma once

#include "analysis/engine/subject.hpp"
#include "analysis/flight/signals.hpp"

// The autopilot running out of time, or failing inside.

namespace mavloom::analysis {

namespace signals {
inline constexpr SignalDefinition processor_load{"processor.load", "%"};
}  // namespace signals

namespace rules {
inline constexpr Rule processor_load{
    .id = "processor.load",
    .title = "Processor overloaded",
    .signal = &signals::processor_load,
    .threshold = 95,
    .hold_s = 20,
    .source = sources::reasoned,
};
}  // namespace rules

namespace subjects::processor {
extern const Subject subject;
}  // namespace subjects::processor

}  // namespace mavloom::analysis
