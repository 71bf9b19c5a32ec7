#pragma once

#include "analysis/response/segments.hpp"
#include "analysis/response/step_fit.hpp"

// How much of the flight's motion came from its target.

namespace mavloom::analysis::response {

/// The correlation of the target with the rate. A target that only answers the vehicle's motion
/// follows the angle, and so has none with the rate.
double target_correlation(const Segments& segments);

/// The share of the rate's variance that the fit explains.
double explained_share(const Segments& segments, const StepFit& fit);

/// The frequency up to which the target has more power than the fit's residual. Above it, the
/// curve's shape comes more from its smoothing than from the flight.
double excited_up_to_hz(const Segments& segments, const StepFit& fit);

}  // namespace mavloom::analysis::response
