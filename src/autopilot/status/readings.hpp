#pragma once

#include "mavloom/autopilot/status_tracker.hpp"

// Each fills in its part of a status from the latest messages. `read_state` must come first.
namespace mavloom::autopilot {

void read_state(const StatusTracker& tracker, VehicleStatus& status);
void read_motion(const StatusTracker& tracker, VehicleStatus& status);
void read_battery(const StatusTracker& tracker, VehicleStatus& status);
void read_mission(const StatusTracker& tracker, VehicleStatus& status);
void read_gps(const StatusTracker& tracker, VehicleStatus& status);
void read_estimator(const StatusTracker& tracker, VehicleStatus& status);

}  // namespace mavloom::autopilot
