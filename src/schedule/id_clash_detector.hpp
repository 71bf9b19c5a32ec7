#pragma once

#include <cstdint>

#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

/// Notices two senders behind one id on one path, by their two interleaved sequence counters.
///
/// A scheduler on the way can make one sender look like two, as its fresh frames and its queued
/// ones have different numbers. Frames that may have waited in a queue therefore count as no
/// evidence. A scheduler also reorders thinned state, so state counts as none while it arrives out
/// of order.
class IdClashDetector {
 public:
  /// Returns true for a frame that switches counters, once such switches have come many times.
  bool observe(wire::Frame frame) {
    if (frame.sequence() != expected_ || !has_begun_) return observe_break(frame);
    ++expected_;
    frames_in_doubt_ -= frames_in_doubt_ > 0 ? 1 : 0;
    frames_in_disorder_ -= frames_in_disorder_ > 0 ? 1 : 0;
    return false;
  }

  bool expects(std::uint8_t sequence) const { return sequence == expected_; }

  /// How often the frames have switched between two counters, too regularly for chance.
  std::uint32_t switches() const { return switches_; }

 private:
  bool observe_break(wire::Frame frame);

  std::uint32_t switches_ = 0;
  // For this many more frames, skipped numbers may still arrive from a queue.
  std::uint16_t frames_in_doubt_ = 0;
  // For this many more frames, state counts as out of order. It starts above 0, because listening
  // may begin in the middle of reordered state.
  std::uint8_t frames_in_disorder_ = 48;
  std::uint8_t expected_ = 0;
  std::uint8_t other_expected_ = 0;
  std::uint8_t confidence_ = 0;
  bool has_begun_ = false;
  bool was_last_break_state_ = false;
};

}  // namespace mavloom::schedule
