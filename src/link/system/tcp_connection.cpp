#include "link/system/tcp_connection.hpp"

#include "mavloom/link/host_port.hpp"

namespace mavloom::link {
namespace {

constexpr StreamPeer::Settings tcp_peer_settings{.queue_limit = 512 * 1024,
                                                 .ending = "connection closed"};
constexpr os::TcpSocket::Tuning tcp_tuning{.send_buffer_bytes = 64 * 1024,
                                           .max_unsent_bytes = 16 * 1024,
                                           .quiet_s = 8,
                                           .probe_interval_s = 3,
                                           .probes = 4};

}  // namespace

TcpConnection::TcpConnection(PollingLoop& loop, os::TcpSocket socket,
                             const os::SocketAddress& remote, StreamPeer::OnLost on_lost)
    : socket_(std::move(socket)) {
  socket_.tune(tcp_tuning);
  peer_.emplace(loop, socket_, host_and_port(remote.host(), remote.port), tcp_peer_settings,
                std::move(on_lost));
}

TcpConnection::~TcpConnection() {
  peer_.reset();
  socket_.discard_input();
}

}  // namespace mavloom::link
