#pragma once

#include "mavloom/messages/home_position.hpp"
#include "mavloom/node/vehicle.hpp"
#include "mavloom/sim/aircraft.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// Gives `vehicle` its topics and their default rates. `autopilot` must outlive it.
void provide_telemetry(node::Vehicle& vehicle, const Autopilot& autopilot,
                       const TelemetryRates& rates, WallTime boot_time);

msg::Heartbeat heartbeat_of(const Autopilot& autopilot);
msg::HomePosition home_message(const Autopilot& autopilot);

}  // namespace mavloom::sim
