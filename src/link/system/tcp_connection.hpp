#pragma once

#include "link/system/socket.hpp"
#include "link/system/stream_peer.hpp"

namespace mavloom::link {

class TcpConnection final : public StreamPeer {
 public:
  TcpConnection(Reactor& reactor, os::Descriptor socket, const SocketAddress& remote,
                OnLost on_lost);
  ~TcpConnection() override;

  std::size_t driver_bytes() const override;

 private:
  ssize_t write_some(wire::Bytes bytes) override;

  os::Descriptor socket_;
};

}  // namespace mavloom::link
