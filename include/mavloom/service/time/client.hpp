#pragma once

#include <cstddef>
#include <functional>

#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// Another component's clock against the host's `now()`. It comes from the quickest of the last 16
/// exchanges, which queues have disturbed least, and starts afresh when that clock steps.
struct ClockEstimate {
  Duration offset{};      ///< Their clock minus ours.
  Duration round_trip{};  ///< Of that exchange. `offset` was then right to within half of it.
  std::size_t samples = 0;

  Duration their_time(Instant ours) const { return ours.time_since_epoch() + offset; }
};

/// Measures a clock with TIMESYNC. Operations may outlive the client.
class TimeClient {
 public:
  TimeClient(Host& host, const Peer& peer) : host_(&host), peer_(peer) {}

  /// Asks five times a second until `samples` answers have come.
  Operation measure(std::size_t samples, Callbacks<ClockEstimate> callbacks) const;

  /// Asks each `period`, and tells the estimate after each answer, until it is cancelled.
  Operation follow(Duration period, std::function<void(const ClockEstimate&)> on_estimate) const;

 private:
  Host* host_;
  Peer peer_;
};

}  // namespace mavloom::service
