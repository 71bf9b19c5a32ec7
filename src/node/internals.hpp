#pragma once

#include <cstdint>

#include "link/loop.hpp"

namespace mavloom::node {

class EventLoop;
class Hub;
class HubCore;
class LinkSet;

/// Gives the rest of this layer, and tests, access to the private parts of the public classes.
struct Internals {
  /// The loop's driver, which is a `link::VirtualLoop` if the loop is simulated.
  static link::Loop& driver(EventLoop& loop);
  /// How often `EventLoop::stop` has been called. Stopping the driver itself does not count.
  static std::uint64_t stops(const EventLoop& loop);
  /// What `stops` was when the last run ended. Any further stop is waiting for the next run.
  static std::uint64_t used_stops(const EventLoop& loop);
  static HubCore& core(Hub& hub);
  static LinkSet& links(Hub& hub);
};

}  // namespace mavloom::node
