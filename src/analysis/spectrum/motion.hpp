#pragma once

#include "analysis/spectrum/peaks.hpp"

namespace mavloom::analysis::spectrum {

/// The motors' vibration is looked for up to this multiple of their speed, which is the second
/// harmonic of a propeller with three blades.
inline constexpr int max_order = 6;

/// The frequency at which samples of this rate show a vibration.
double folded_hz(double hz, double rate_hz);

/// Sets a peak's motion and measured order, by the segments in which the motors turned faster or
/// slower than they did for it.
void note_motion(Peak& peak, const Selection& selection);

/// It is the same for all peaks of one line that follows the motors, whatever their speed.
double relative_frequency(const Peak& peak);

/// The multiple of the motors' measured speed that explains a peak, or 0. With `is_folded`, only
/// multiples above half the rate are tried, and otherwise only those below it.
int measured_order_of(const Peak& peak, const Selection& selection, bool is_folded);

}  // namespace mavloom::analysis::spectrum
