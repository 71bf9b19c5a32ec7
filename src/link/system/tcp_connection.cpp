#include "link/system/tcp_connection.hpp"

#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include <array>

#ifdef __linux__
#include <linux/sockios.h>
#endif

namespace mavloom::link {
namespace {

constexpr std::size_t tcp_queue_limit = 512 * 1024;
constexpr int tcp_send_buffer_size = 64 * 1024;
constexpr int max_unsent_in_kernel = 16 * 1024;
constexpr int quiet_seconds = 8;
constexpr int probe_seconds = 3;
constexpr int probes = 4;

void tune_connection(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_SNDBUF, tcp_send_buffer_size);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, quiet_seconds);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, probe_seconds);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, probes);
#endif
#ifdef TCP_USER_TIMEOUT
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT,
             (quiet_seconds + probes * probe_seconds) * 1000);
#endif
#ifdef TCP_NOTSENT_LOWAT
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, max_unsent_in_kernel);
#endif
}

}  // namespace

TcpConnection::TcpConnection(Reactor& reactor, os::Descriptor socket, const SocketAddress& remote,
                             OnLost on_lost)
    : StreamPeer(reactor, socket.get(), remote.text(), {tcp_queue_limit, "connection closed"},
                 std::move(on_lost)),
      socket_(std::move(socket)) {
  tune_connection(socket_.get());
}

TcpConnection::~TcpConnection() {
  finish();
  // Closing with unread input resets the connection, and loses what was just written.
  std::array<char, 16 * 1024> unread;
  for (int i = 0; i < 64 && recv(socket_.get(), unread.data(), unread.size(), 0) > 0; ++i) {
  }
}

std::size_t TcpConnection::driver_bytes() const {
  int count = 0;
#ifdef SIOCOUTQNSD
  ioctl(socket_.get(), SIOCOUTQNSD, &count);
#endif
  return count;
}

ssize_t TcpConnection::write_some(wire::Bytes bytes) {
  return ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

}  // namespace mavloom::link
