#pragma once

#include <optional>
#include <vector>

#include "analysis/response/segments.hpp"
#include "mavloom/analysis/response.hpp"

namespace mavloom::analysis::response {

struct StepFit {
  std::vector<ResponsePoint> curve;  ///< From the step to the grid's horizon.
  /// For each segment, the rate that the response does not explain. They end together.
  std::vector<std::vector<double>> residuals;
};

/// Fits the rate as a smooth response to the target, plus noise that is predicted from its own
/// past. There must be at least two folds. It is empty if the signals determine no response.
///
/// The attitude loop answers a gust by moving the target, so plain least squares would take the
/// gust for part of the response. The target cannot depend on the part of the noise that was not
/// to be predicted, so the fit is made with only that part left.
std::optional<StepFit> fit_step(const Segments& segments);

}  // namespace mavloom::analysis::response
