#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "mavloom/base/time.hpp"

namespace mavloom::link {

/// How long `follow_sender` stays with a sender that has fallen silent.
inline constexpr Duration follow_timeout = std::chrono::seconds(5);

/// The waits between attempts at something that keeps failing.
class BackOff {
 public:
  static constexpr Duration first_wait = std::chrono::milliseconds(100);

  explicit BackOff(Duration longest) : longest_(longest) {}

  Duration next() { return wait_ = std::min(std::max(2 * wait_, first_wait), longest_); }
  void reset() { wait_ = {}; }

  /// A link that is lost as soon as it is made counts as one more failure.
  void reset_if_stable(Duration lifetime) {
    if (lifetime >= std::chrono::seconds(1)) reset();
  }

 private:
  Duration longest_;
  Duration wait_{};
};

}  // namespace mavloom::link
