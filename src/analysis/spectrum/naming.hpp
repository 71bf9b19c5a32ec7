#pragma once

#include <span>

#include "analysis/spectrum/peaks.hpp"

namespace mavloom::analysis::spectrum {

/// A rate controller acts below this, where a notch's delay could make the vehicle oscillate.
inline constexpr double control_band_hz = 30;

/// Gives each of one selection's peaks its kind, order and reason, unless it is doubtful.
void name_peaks(std::span<Peak> peaks, const Selection& selection, bool controller_oscillates);

}  // namespace mavloom::analysis::spectrum
