#pragma once

#include <span>
#include <string>

#include "analysis/spectrum/peaks.hpp"

namespace mavloom::analysis::spectrum {

/// Why vibration from above half the rate may appear anywhere in these segments, or empty.
std::string folding_of(const Selection& selection);

/// Marks each peak of one selection whose frequency may be false, and gives it the reason. Their
/// motion and measured order must be known.
void doubt_folded_peaks(std::span<Peak> peaks, const Selection& selection);

}  // namespace mavloom::analysis::spectrum
