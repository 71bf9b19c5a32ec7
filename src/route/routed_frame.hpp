#pragma once

#include "route/router.hpp"

namespace mavloom::route {

/// Identifies where a frame came from, as its mark in `RecentFrames`. All the links of a group
/// count as one origin, because copies on them are expected, and the group removes those itself.
inline std::uint32_t origin_of(const Port& port) {
  return port.link->group != nullptr ? port.link->group->serial() : port.serial;
}

/// Set in the mark of a frame that has come from two peers, and so may be in a loop.
inline constexpr std::uint32_t loop_suspect_bit = 1U << 31U;

/// One frame on its way through the router.
struct Router::RoutedFrame {
  Port& from;
  wire::Frame frame;
  Instant now;
  std::uint64_t number;
  const ComponentRoutes* source = nullptr;  ///< Null if the sender is not in the table.
  bool delivered = false;
  /// Of the reasons that outputs gave, the one that comes last in `DropReason`.
  DropReason refusal = DropReason::no_route;
};

}  // namespace mavloom::route
