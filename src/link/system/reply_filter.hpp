#pragma once

#include <cstdint>

#include "link/transport.hpp"
#include "os/socket_address.hpp"

namespace mavloom::link {

/// Makes a link that sends to one host ignore all others. The link's own port is open to the whole
/// network, and any sender that it accepted could command the vehicle.
class ReplyFilter {
 public:
  explicit ReplyFilter(TransportListener& listener) : listener_(listener) {}

  /// Anyone may answer a broadcast. A sender that is ignored is counted, and
  /// reported once a minute.
  bool admits(const os::SocketAddress& sender, const os::SocketAddress& destination, Instant now);

 private:
  TransportListener& listener_;
  bool is_to_many_ = false;
  Instant next_broadcast_check_{};
  Instant next_warning_{};
  std::uint64_t refused_ = 0;
};

}  // namespace mavloom::link
