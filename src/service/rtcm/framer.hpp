#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "mavloom/service/service.hpp"

namespace mavloom::service {

/// Picks whole RTCM 3 messages out of a base station's output, which may hold other protocols too.
class RtcmFramer {
 public:
  void feed(wire::Bytes bytes, const std::function<void(wire::Bytes)>& on_message);

  /// At the end of the input, what looked like the start of a long message is searched too.
  void finish(const std::function<void(wire::Bytes)>& on_message);

  std::uint64_t skipped_bytes() const { return skipped_; }

 private:
  void search(bool may_grow, const std::function<void(wire::Bytes)>& on_message);

  std::vector<std::uint8_t> pending_;
  std::uint64_t skipped_ = 0;
};

}  // namespace mavloom::service
