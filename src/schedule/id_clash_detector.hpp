#pragma once

#include <cstdint>

#include "mavloom/wire/frame.hpp"

namespace mavloom::schedule {

/// Notices two senders behind one id on one path, by their two interleaved sequence counters.
///
/// A scheduler on the way interleaves two numberings of one sender as well: that of its fresh
/// frames, and that of a queue. So frames that may have waited in a queue are no evidence. It also
/// mixes two rounds of thinned state, so state is no evidence while it comes out of order.
class IdClashDetector {
 public:
  /// True once the frames have switched back and forth between two counters many times.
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
  std::uint16_t frames_in_doubt_ = 0;  // For so long, skipped numbers may still come from a queue.
  // Listening may begin amid two rounds of state, before any step back has been seen.
  std::uint8_t frames_in_disorder_ = 48;
  std::uint8_t expected_ = 0;
  std::uint8_t other_expected_ = 0;
  std::uint8_t confidence_ = 0;
  bool has_begun_ = false;
  bool was_last_break_state_ = false;
};

}  // namespace mavloom::schedule
