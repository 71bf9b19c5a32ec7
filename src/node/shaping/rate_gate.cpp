#include "node/shaping/rate_gate.hpp"

#include <algorithm>

#include "mavloom/node/shaping.hpp"
#include "schedule/message_kinds.hpp"

namespace mavloom::node {

bool RateGate::admits(wire::Frame frame, double hz, Instant now) {
  constexpr std::size_t max_streams = 16384;
  constexpr Duration batch_time = std::chrono::milliseconds(250);
  if (hz <= 0) return false;
  if (next_.size() >= max_streams) next_.clear();
  const auto [entry, is_new] =
      next_.try_emplace({frame.source(), frame.id(), schedule::instance_of(frame)}, now);
  const Duration interval = from_seconds(1 / std::max(hz, min_stream_hz));
  Instant& next = entry->second = std::min(entry->second, now + interval + interval / 8);
  // A frame may be an eighth of the interval early, or a source at exactly this rate would lose
  // some.
  if (now < next - interval / 8) return false;
  // After a late frame the next ones may come sooner, as a radio delivers in batches.
  next = std::max(next, now - std::max(interval / 2, batch_time)) + interval;
  return true;
}

}  // namespace mavloom::node
