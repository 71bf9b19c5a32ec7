#pragma once

#include <optional>

#include "mavloom/route/accounts.hpp"

namespace mavloom::route {

/// Why a frame was dropped. It is empty if the frame went on.
using OptionalDrop = std::optional<DropReason>;

inline FrameSummary summarize(wire::Frame frame, Instant now) {
  return {frame.id(), frame.source(), frame.target(), frame.sequence(), now};
}

void count_drop(Account& account, DropReason reason, const FrameSummary& frame,
                std::uint64_t count);

inline void count_frame(Account& account, OptionalDrop drop_reason, wire::Frame frame,
                        Instant now) {
  ++account.frames;
  account.latest = now;
  if (drop_reason) {
    count_drop(account, *drop_reason, summarize(frame, now), 1);
  } else {
    ++account.delivered;
  }
}

/// Moves `count` frames from delivered to dropped, for an output that took them and then could not
/// send them.
inline void recount_as_dropped(Account& account, DropReason reason, const FrameSummary& latest,
                               std::uint64_t count) {
  account.delivered -= count;
  count_drop(account, reason, latest, count);
}

}  // namespace mavloom::route
