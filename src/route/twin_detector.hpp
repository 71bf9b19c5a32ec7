#pragma once

#include <cstdint>

namespace mavloom::route {

/// Notices two senders behind one id on one port, by their two interleaved sequence counters.
class TwinDetector {
 public:
  /// True once the frames have switched back and forth between two counters many times.
  bool observe(std::uint8_t sequence) {
    const auto next = static_cast<std::uint8_t>(sequence + 1);
    if (sequence != expected_) {
      // Reordering also returns to an earlier count, but to a near one.
      const auto distance = static_cast<std::uint8_t>(sequence - expected_ + near);
      if (sequence == other_expected_ && distance > 2 * near) {
        switches_ += switches_ < enough ? 1 : 0;
      } else {
        switches_ -= switches_ > 0 ? 1 : 0;
      }
      other_expected_ = expected_;
      expected_ = next;
      return switches_ == enough;
    }
    expected_ = next;
    return false;
  }

  bool expects(std::uint8_t sequence) const { return sequence == expected_; }

 private:
  static constexpr unsigned near = 16;
  static constexpr std::uint8_t enough = 8;

  std::uint8_t expected_ = 0;
  std::uint8_t other_expected_ = 0;
  std::uint8_t switches_ = 0;
};

}  // namespace mavloom::route
