#pragma once

#include <cstdint>

#include "link/system/socket.hpp"
#include "link/transport.hpp"

namespace mavloom::link {

/// Lets a link that calls one host hear only that host. Its own port is open to the whole network,
/// and whoever is heard there commands the vehicle.
class ReplyFilter {
 public:
  explicit ReplyFilter(TransportListener& listener) : listener_(listener) {}

  /// Anyone may answer a broadcast. A stranger is counted, and reported once a minute.
  bool admits(const SocketAddress& sender, const SocketAddress& destination, Instant now);

 private:
  TransportListener& listener_;
  bool is_to_many_ = false;
  Instant next_look_{};
  Instant next_warning_{};
  std::uint64_t refused_ = 0;
};

}  // namespace mavloom::link
