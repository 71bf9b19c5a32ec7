#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "mavloom/base/time.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::node {

/// Thins frames to a rate as they arrive, each source, message and instance by itself. It holds
/// none back, so what passes is fresh and in order.
class RateGate {
 public:
  /// Whether the frame may pass at a rate of `hz`. At 0 Hz nothing passes.
  bool admits(wire::Frame frame, double hz, Instant now);

 private:
  std::map<std::tuple<wire::Address, wire::MessageId, std::uint64_t>, Instant> next_;
};

}  // namespace mavloom::node
