#pragma once

#include <vector>

#include "mavloom/node/vehicle.hpp"
#include "sim/autopilot/autopilot.hpp"

namespace mavloom::sim {

/// Hands the autopilot the stations' commands, targets and sticks. `events` hears what it answers
/// in words.
std::vector<node::Subscription> take_orders(node::Vehicle& vehicle, Autopilot& autopilot,
                                            Events& events);

}  // namespace mavloom::sim
