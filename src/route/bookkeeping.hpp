#pragma once

#include <optional>

#include "mavloom/route/accounts.hpp"

namespace mavloom::route {

/// Empty if the frame went on.
using Fate = std::optional<DropReason>;

inline FrameSummary summarize(wire::Frame frame, Instant now) {
  return {frame.id(), frame.source(), frame.target(), frame.sequence(), now};
}

void book_drop(Account& account, DropReason reason, const FrameSummary& frame, std::uint64_t count);

inline void book(Account& account, Fate fate, wire::Frame frame, Instant now) {
  ++account.frames;
  if (fate) {
    book_drop(account, *fate, summarize(frame, now), 1);
  } else {
    ++account.delivered;
  }
}

/// For frames that an output took and then could not send.
inline void rebook_as_dropped(Account& account, DropReason reason, const FrameSummary& latest,
                              std::uint64_t count) {
  account.delivered -= count;
  book_drop(account, reason, latest, count);
}

}  // namespace mavloom::route
