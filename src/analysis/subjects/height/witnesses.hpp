#pragma once

#include "analysis/engine/assessment.hpp"

// The barometer, the GPS and the accelerometers each tell how the height changed. Where two agree,
// the third is wrong.

namespace mavloom::analysis::subjects::height {

/// Adds `barometer_error`, `height_drift` and `climb_error`, as far as the log has their witnesses.
void add_disagreements(FlightSignals& flight);

/// By how much the estimate's change of height up to `time` differs from the GPS's.
double estimate_apart_from_gps(const FlightSignals& flight, double time);

/// By the estimate, unless another witness has shown that to be wrong by then.
double above_ground(const FlightSignals& flight, double time);

/// Unknown if the log has no barometer.
double above_ground_by_barometer(const FlightSignals& flight, double time);

/// By whichever of the estimate and the barometer reads more.
double most_above_ground(const FlightSignals& flight, double time);

/// Notes a forced landing if the aircraft reached the ground while `rule` was triggered, or soon
/// after.
void note_forced_landing(const Assessment& assessment, const Rule& rule, FlightOutcome& outcome);

}  // namespace mavloom::analysis::subjects::height
