#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

/// Reads and sets how often a component sends its messages on the link that reaches it. Rates are
/// in hertz, and 0 is off.
class RateClient {
 public:
  /// Pass this to `set` to restore the component's own choice.
  static constexpr double default_rate = -1;

  RateClient(Host& host, const Peer& peer) : host_(&host), peer_(peer) {}

  /// The rate that the component aims at. A crowded link may carry less: see `measure`.
  Operation get(wire::MessageId id, Callbacks<double> callbacks) const;

  /// Sets a rate and reads it back. The value is what was read, or empty if the rate cannot be
  /// read. ArduPilot rounds intervals to whole milliseconds, so only an interval that is off by
  /// more than 1 ms and 1% is a mismatch.
  Operation set(wire::MessageId id, double hz, Callbacks<std::optional<double>> callbacks) const;

  /// Measures the rate at which each message arrives during `duration`. It sends nothing.
  Operation measure(const std::vector<wire::MessageId>& ids, Duration duration,
                    Callbacks<std::map<wire::MessageId, double>> callbacks) const;

 private:
  Host* host_;
  Peer peer_;
};

}  // namespace mavloom::service
