#pragma once

#include "link/loop.hpp"

namespace mavloom::node {

class EventLoop;
class Hub;
class HubCore;

/// Gives the rest of this layer, and tests, access to the private parts of the public classes.
struct Internals {
  /// The loop's driver, which is a `link::VirtualLoop` if the loop is simulated.
  static link::Loop& driver(EventLoop& loop);
  static HubCore& core(Hub& hub);
};

}  // namespace mavloom::node
