#pragma once

#include <optional>

#include "link/system/stream_peer.hpp"
#include "os/socket.hpp"

namespace mavloom::link {

/// A connected socket and the peer that uses it.
class TcpConnection {
 public:
  TcpConnection(PollingLoop& loop, os::TcpSocket socket, const os::SocketAddress& remote,
                StreamPeer::OnLost on_lost);
  TcpConnection(const TcpConnection&) = delete;
  TcpConnection& operator=(const TcpConnection&) = delete;
  ~TcpConnection();

  bool introduce(TransportListener& listener) { return peer_->introduce(listener); }

 private:
  os::TcpSocket socket_;
  std::optional<StreamPeer> peer_;  // It is optional so that the destructor can end it first.
};

}  // namespace mavloom::link
