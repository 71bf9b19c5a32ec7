#pragma once

#include <vector>

#include "mavloom/node/vehicle.hpp"
#include "sim/autopilot/autopilot.hpp"
#include "sim/flavour.hpp"

namespace mavloom::sim {

/// Hands the autopilot the stations' commands, targets and sticks. `events` hears each refusal.
std::vector<node::Subscription> take_orders(node::Vehicle& vehicle, Autopilot& autopilot,
                                            Flavour flavour, Events& events);

}  // namespace mavloom::sim
