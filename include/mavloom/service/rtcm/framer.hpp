#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Picks whole RTCM 3 messages out of a base station's output, which may hold other protocols too.
class RtcmFramer {
 public:
  /// Calls `on_message` for each message that `bytes` completes. Its bytes are valid in that call.
  void feed(wire::Bytes bytes, const std::function<void(wire::Bytes)>& on_message);

  /// Call this at the end of the input. It finds messages that lay behind a false start.
  void finish(const std::function<void(wire::Bytes)>& on_message);

  /// How many bytes were part of no message.
  std::uint64_t skipped_bytes() const { return skipped_; }

 private:
  void search(bool may_grow, const std::function<void(wire::Bytes)>& on_message);

  std::vector<std::uint8_t> pending_;
  std::uint64_t skipped_ = 0;
};

}  // namespace mavloom::service
