#pragma once

#include "analysis/engine/cause_builder.hpp"

// A sensor that falls silent, or repeats one reading, while the log goes on.

namespace mavloom::analysis {

/// A reading may rightly stay the same, unless `points` move by `min_change` meanwhile.
struct MotionWitness {
  Points points;
  double min_change = 0;
};

/// Adds the time since the sensor last gave a new reading. Returns null if there is no sensor.
FlightSignal* add_staleness(FlightSignals& flight, SignalKey key, const TimeSeries* sensor,
                            const MotionWitness& witness);

/// Adds the first time in flight that `rule` found the sensor stale. Returns whether there was one.
bool add_stale_sign(const Assessment& assessment, const Rule& rule, CauseBuilder& builder);

}  // namespace mavloom::analysis
