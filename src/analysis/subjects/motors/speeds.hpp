#pragma once

#include "analysis/flight/flight_signals.hpp"

// Like motors turn about equally fast for a like command. One that has stopped turns slower, and
// one that has lost its propeller faster.

namespace mavloom::analysis::subjects::motors {

void add_speed_signal(FlightSignals& flight);

/// The motor, from 0, whose speed is furthest from the others' at `time`. There must be speeds.
int odd_motor_at(const FlightSignals& flight, double time);

}  // namespace mavloom::analysis::subjects::motors
