#pragma once

#include <cmath>

#include "mavloom/analysis/report.hpp"

namespace mavloom::reports {

using Point = analysis::Point;

/// No log has finer times, and further digits would only lengthen the JSON.
inline double round_to_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace mavloom::reports
