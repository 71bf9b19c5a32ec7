#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "mavloom/base/compact_integers.hpp"
#include "mavloom/log/gatherers.hpp"

namespace mavloom::analysis {

/// What a sender's sequence numbers say from the start of a tlog up to one record. The counts
/// may run over, so only their differences have a meaning.
struct FrameCount {
  std::uint32_t received = 0;
  std::uint32_t lost = 0;
  /// This counts the gaps in which more may be lost, as sequence numbers count only to 255.
  std::uint32_t doubts = 0;
};

/// A sender's count at each of its HEARTBEAT and ATTITUDE records, in file order.
struct SenderFrameCounts {
  base::CompactIntegers offsets;
  base::CompactIntegers received;
  base::CompactIntegers lost;
  base::CompactIntegers doubts;

  /// The count at the first of those records from `offset` on, or zeros if there is none. `hint` is
  /// kept from one call to the next.
  FrameCount at(std::uint64_t offset, std::size_t& hint) const;
};

using FrameCounts = std::map<wire::Address, SenderFrameCounts>;

/// It finds none in an on-board log.
std::unique_ptr<log::Gatherer<FrameCounts>> frame_count_gatherer();

}  // namespace mavloom::analysis
