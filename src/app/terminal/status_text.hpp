#pragma once

#include <string>
#include <vector>

#include "mavloom/autopilot/status.hpp"

namespace mavloom::app {

/// A table with a row for each vehicle, and below it their last texts.
std::vector<std::string> status_lines(const std::vector<autopilot::VehicleStatus>& vehicles);

}  // namespace mavloom::app
