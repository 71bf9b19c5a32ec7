#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::monitor {

/// Follows the sequence numbers of one address, and counts the numbers that never came.
///
/// A short gap counts as missing at once. A long one, a "jump", counts only when the next frame
/// continues from it. Either is taken back if the old numbers resume, since the address then has
/// several counters.
class SequenceTracker {
 public:
  /// The longest step that counts at once, and the furthest that a frame is simply late.
  static constexpr unsigned short_step = 16;
  static constexpr std::size_t max_counters = 6;

  enum class Order : std::uint8_t {
    in_turn,
    other_counter,  ///< It continues another counter, which looks like a second sender's.
    out_of_turn,    ///< It is out of order, as a frame is that a scheduler held back.
  };

  SequenceTracker(std::uint8_t first, Instant now) { counters_[0] = {.heard = now, .last = first}; }

  std::uint64_t received() const { return received_; }
  std::uint64_t missing() const { return missing_; }
  std::uint8_t last() const { return counters_[0].last; }
  Instant heard() const { return counters_[0].heard; }

  bool is_next(std::uint8_t sequence) const {
    return sequence == static_cast<std::uint8_t>(last() + 1) && pending_jump_ == 0 &&
           counters_[0].has_prompt_frames;
  }
  /// The fast path, for a frame that `is_next`.
  void take_next(Instant now) {
    Counter& counter = counters_[0];
    counter.holes[++counter.last] = false;
    counter.heard = now;
    ++received_;
  }
  Order take(wire::Frame frame, Instant now);
  /// Skips to `sequence` without loss, as a component that shares the counter has used the numbers.
  void skip_to(std::uint8_t sequence);

 private:
  struct Counter {
    std::bitset<256> holes;  // Which of its last 256 numbers were counted as missing.
    Instant heard;
    std::uint64_t left_at = 0;  // The value of received_ when the frames jumped away from it.
    std::uint8_t last = 0;
    std::uint8_t charged = 0;  // What was counted as missing for that jump.
    bool has_returned = false;
    bool has_prompt_frames = false;
  };

  bool is_live(std::size_t index, Instant now) const;
  std::size_t counter_continued_by(std::uint8_t sequence, Instant now) const;
  bool return_to(std::size_t index);
  void advance(std::uint8_t sequence, Instant now);
  bool take_late(std::uint8_t sequence);
  bool take_jump(std::uint8_t sequence, Instant now);
  bool begins_gap(std::size_t index, std::uint8_t sequence, Instant now) const;
  bool reopen_gap(std::uint8_t sequence, Instant now);
  void charge_jump();

  std::array<Counter, max_counters> counters_;  // The one that was heard last comes first.
  std::size_t counters_used_ = 1;
  std::uint64_t received_ = 1;
  std::uint64_t missing_ = 0;
  std::uint8_t pending_jump_ = 0;  // The numbers that the last frame skipped, until they count.
};

inline unsigned steps_between(std::uint8_t from, std::uint8_t to) {
  return static_cast<std::uint8_t>(to - from);
}

inline bool is_short_step(unsigned step) {
  return step >= 1 && step <= SequenceTracker::short_step;
}

}  // namespace mavloom::monitor
