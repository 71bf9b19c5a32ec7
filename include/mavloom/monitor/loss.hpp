#pragma once

#include <cstdint>

#include "mavloom/wire/address.hpp"

namespace mavloom::monitor {

/// What one source's sequence numbers say on one link. They count to 255, so an outage of more
/// frames than that is undercounted, and a few frames that were left out upstream look lost.
struct SourceLoss {
  wire::Address source;
  std::uint64_t received = 0;  ///< Without repeats.
  std::uint64_t lost = 0;      ///< Falls again if a missing frame arrives late, or was left out.
  /// A router on the way was found to leave frames out or to reorder them. For that time, `lost` is
  /// an estimate from the heartbeats that failed to come.
  bool is_thinned = false;

  friend bool operator==(const SourceLoss&, const SourceLoss&) = default;
};

}  // namespace mavloom::monitor
