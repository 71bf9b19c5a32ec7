#pragma once

#include "mavloom/node/vehicle.hpp"

namespace mavloom::app {

/// Gives a vehicle without sensors something to stream, so that a link can be tried: the usual
/// state messages, with true timestamps. Their readings are "invalid" where the message can say so,
/// and otherwise zero.
void provide_placeholders(node::Vehicle& vehicle);

}  // namespace mavloom::app
