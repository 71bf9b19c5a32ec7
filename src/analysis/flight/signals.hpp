#pragma once

#include "analysis/flight/signal_definition.hpp"

// The signals from which flights and their phases are found. Every other signal is a subject's.

namespace mavloom::analysis::signals {

/// These two are 1 or 0, as the autopilot reports them periodically.
inline constexpr SignalDefinition armed{"armed", ""};
inline constexpr SignalDefinition flying{"flying", ""};
/// A MAV_VTOL_STATE.
inline constexpr SignalDefinition vtol_state{"vtol.state", ""};

/// These four are the estimator's.
inline constexpr SignalDefinition height{"height", "m"};
inline constexpr SignalDefinition climb{"climb", "m/s"};
inline constexpr SignalDefinition roll{"roll", "deg"};
inline constexpr SignalDefinition pitch{"pitch", "deg"};

/// The throttle of the rotors that lift, and that of a plane's or VTOL's forward drive.
inline constexpr SignalDefinition throttle{"throttle", "%"};
inline constexpr SignalDefinition forward_throttle{"throttle.forward", "%"};

/// Above any level: only its changes mean anything.
inline constexpr SignalDefinition barometer_height{"barometer.height", "m"};
inline constexpr SignalDefinition ground_speed{"gps.speed", "m/s"};
inline constexpr SignalDefinition airspeed{"airspeed", "m/s"};
/// The worst axis of one IMU. PX4 gives a metric of its own, on another scale.
inline constexpr SignalDefinition vibration{"vibration", "m/s^2"};

}  // namespace mavloom::analysis::signals
