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

/// Reads all that a high-latency report has. Call it in place of `read_state`, after the others.
void read_report(const HighLatencyReading& report, VehicleStatus& status);

}  // namespace mavloom::autopilot
