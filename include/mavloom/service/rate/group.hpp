#pragma once

#include <optional>
#include <vector>

#include "mavloom/service/discovery/component.hpp"
#include "mavloom/service/host.hpp"
#include "mavloom/service/outcome.hpp"

namespace mavloom::service {

struct MessageRate {
  wire::MessageId id = 0;
  std::optional<double> hz;  ///< As it was read from the vehicle. 0 is off.
  Completion verdict;
};

/// Reads and sets the rates of several messages, such as those of `node::stream_group`. It sets
/// each by itself, which works on PX4 too, and does not make ArduPlane save the rate in its
/// parameters.
///
/// The value has a rate for each message that the vehicle can send, also after a failure. The
/// result is confirmed if each is. A vehicle with none of them fails, unless they were to be off or
/// at their defaults. Progress is in messages.
class RateGroupClient {
 public:
  RateGroupClient(Host& host, const RemoteComponent& component)
      : host_(&host), component_(component) {}

  /// PX4 gives a message that it does not have as off.
  Operation get(std::vector<wire::MessageId> ids,
                Callbacks<std::vector<MessageRate>> callbacks) const;

  /// `hz` is as for `RateClient::set`. A rate that cannot be read back is unconfirmed.
  Operation set(std::vector<wire::MessageId> ids, double hz,
                Callbacks<std::vector<MessageRate>> callbacks) const;

 private:
  Host* host_;
  RemoteComponent component_;
};

}  // namespace mavloom::service
