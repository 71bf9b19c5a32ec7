#pragma once

#include "link/loop.hpp"

namespace mavloom::node {

class EventLoop;
class Hub;
class Switchboard;

/// The way behind the public classes, for the rest of this layer and for tests.
struct Internals {
  /// A `link::VirtualLoop`, if the loop is simulated.
  static link::Loop& driver(EventLoop& loop);
  static Switchboard& switchboard(Hub& hub);
};

}  // namespace mavloom::node
