#pragma once

#include <cstdint>

#include "mavloom/wire/address.hpp"

namespace mavloom::monitor {

/// The loss that one source's sequence numbers show on one link. The numbers wrap after 255, so a
/// longer outage is undercounted. A few frames that a router left out upstream look lost too.
struct SourceLoss {
  wire::Address source;
  std::uint64_t received = 0;  ///< Without repeats.
  std::uint64_t lost = 0;      ///< It falls if a missing frame comes late, or proves thinned.
  /// A router on the way was found to leave frames out or to reorder them. For that time, `lost` is
  /// an estimate from the heartbeats that failed to come.
  bool is_thinned = false;

  friend bool operator==(const SourceLoss&, const SourceLoss&) = default;
};

}  // namespace mavloom::monitor
