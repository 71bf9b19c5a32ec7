#pragma once

#include "analysis/spectrum/segments.hpp"

namespace mavloom::analysis::spectrum {

/// Sorts the segments into columns of equal width. `options` must have been checked.
Spectrogram make_spectrogram(const Selection& selection, const SpectrogramOptions& options);

}  // namespace mavloom::analysis::spectrum
