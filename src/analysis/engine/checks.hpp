#pragma once

#include <string>

#include "mavloom/analysis/report.hpp"

namespace mavloom::analysis {

/// What to check on the vehicle after a cause or a warning, in a sentence.
std::string check_for(const Cause& cause, autopilot::VehicleKind vehicle);

}  // namespace mavloom::analysis
