#pragma once

#include "route/router.hpp"

namespace mavloom::route {

/// The mark of a sighting. Copies on the links of one group are expected, and are its business.
inline std::uint32_t origin_of(const Port& port) {
  return port.link->group != nullptr ? port.link->group->serial() : port.serial;
}

/// Added to the mark of a frame that has come from two peers, and so may be going round.
inline constexpr std::uint32_t loop_suspect_bit = 1U << 31U;

/// One frame on its way through the router.
struct Router::RoutedFrame {
  Port& from;
  wire::Frame frame;
  Instant now;
  std::uint64_t number;
  const ComponentRoutes* source = nullptr;  ///< Null if the sender is not in the table.
  bool delivered = false;
  DropReason refusal = DropReason::no_route;  ///< The weightiest that an output gave.
};

}  // namespace mavloom::route
