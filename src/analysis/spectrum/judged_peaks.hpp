#pragma once

#include <vector>

#include "analysis/spectrum/peaks.hpp"

namespace mavloom::analysis::spectrum {

/// The peaks of a selection on every axis, each named or marked as doubtful.
std::vector<Peak> judged_peaks(const Selection& selection, const Spectrum& mean,
                               bool controller_oscillates);

}  // namespace mavloom::analysis::spectrum
