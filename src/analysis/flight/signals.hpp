#pragma once

#include "analysis/flight/signal_definition.hpp"

// The signals from which flights and their phases are found. Every other signal is a subject's.

namespace mavloom::analysis::signals {

/// These two are 1 or 0, as the autopilot reports them periodically.
inline constexpr SignalDefinition armed{"armed", ""};
inline constexpr SignalDefinition flying{"flying", ""};

inline constexpr SignalDefinition height{"height", "m"};
inline constexpr SignalDefinition climb{"climb", "m/s"};
/// Only rotorcraft have this: other vehicles' throttles say nothing of being in the air.
inline constexpr SignalDefinition throttle{"throttle", "%"};
inline constexpr SignalDefinition ground_speed{"gps.speed", "m/s"};

}  // namespace mavloom::analysis::signals
