#pragma once

#include "route/router.hpp"

namespace mavloom::route {

/// One frame on its way through the router.
struct Router::Passage {
  Port& from;
  wire::Frame frame;
  Instant now;
  std::uint64_t number;
  const Ways* source = nullptr;  ///< Null if the sender is not in the table.
  bool delivered = false;
  DropReason refusal = DropReason::no_route;  ///< The weightiest that an output gave.
};

}  // namespace mavloom::route
