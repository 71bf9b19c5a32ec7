#pragma once

#include <vector>

#include "mavloom/node/vehicle.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// Passes the stations' commands, targets and sticks to the autopilot. `events` gets the texts that
/// it answers with.
std::vector<node::Subscription> handle_station_input(node::Vehicle& vehicle, Autopilot& autopilot,
                                                     Events& events);

}  // namespace mavloom::sim
