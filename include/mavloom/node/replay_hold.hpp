#pragma once

#include <functional>

#include "mavloom/node/hub.hpp"
#include "mavloom/node/subscription.hpp"

namespace mavloom::node {

/// Makes each replay at full speed wait while `is_behind` is true, as it waits for a slow link. So
/// a reader on another thread loses nothing. It is asked on the loop's thread, before each frame.
Subscription hold_replays_while(Hub& hub, std::function<bool()> is_behind);

}  // namespace mavloom::node
