#pragma once

#include "mavloom/analysis/response.hpp"

namespace mavloom::analysis::response {

/// Cuts off the end of the response's curve, where it has long been over and only the band grows.
/// Then it reads the rise, peak and settling off what is left.
void read_figures(StepResponse& response);

/// How long the loop takes to get going: the time to 90% of the demand or, if it never gets there,
/// of its peak.
double time_scale_of(const StepResponse& response);

/// The widest half of the band, up to the peak and at least for twice the time scale.
double widest_half_band(const StepResponse& response);

}  // namespace mavloom::analysis::response
