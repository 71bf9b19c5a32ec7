#include "os/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "os/posix/calls.hpp"
#include "os/posix/native_address.hpp"
#include "os/posix/socket_calls.hpp"

#ifdef __linux__
#include <linux/sockios.h>
#endif

namespace mavloom::os {
namespace {

SocketAddress bound_address_of(int socket) {
  NativeAddress native;
  socklen_t size = sizeof native;
  ::getsockname(socket, &native.any, &size);
  return native.address();
}

SystemResult<> add_membership(int socket, const SocketAddress& group) {
  if (group.family == AddressFamily::ipv4) {
    const ip_mreq request{.imr_multiaddr = native_host<in_addr>(group)};
    return result_of(::setsockopt(socket, IPPROTO_IP, IP_ADD_MEMBERSHIP, &request, sizeof request));
  }
  const ipv6_mreq request{native_host<in6_addr>(group), group.zone};
  return result_of(::setsockopt(socket, IPPROTO_IPV6, IPV6_JOIN_GROUP, &request, sizeof request));
}

}  // namespace

SystemResult<Descriptor> make_socket(AddressFamily family, int type) {
  Descriptor socket(::socket(native_family(family), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return last_error();
  if (family == AddressFamily::ipv6) set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  return socket;
}

SystemResult<Descriptor> bind_socket(const SocketAddress& address, int type, bool reuse_address) {
  auto socket = make_socket(address.family, type);
  if (!socket) {
    const bool falls_back = socket.error() == EAFNOSUPPORT &&
                            address.family == AddressFamily::ipv6 && address.is_wildcard();
    if (!falls_back) return socket;
    return bind_socket({.port = address.port, .family = AddressFamily::ipv4}, type, reuse_address);
  }
  if (reuse_address) set_option(socket->get(), SOL_SOCKET, SO_REUSEADDR, 1);
  const NativeAddress native = NativeAddress::of(address);
  if (::bind(socket->get(), &native.any, native.size()) != 0) return last_error();
  return socket;
}

SystemResult<> connect_socket(int socket, const SocketAddress& remote) {
  const NativeAddress native = NativeAddress::of(remote);
  return result_of(::connect(socket, &native.any, native.size()));
}

SystemResult<DatagramSocket> DatagramSocket::bind(const SocketAddress& local) {
  auto socket = bind_socket(local, SOCK_DGRAM, false);
  if (!socket) return tl::unexpected(socket.error());
  return DatagramSocket(std::move(*socket));
}

SystemResult<DatagramSocket> DatagramSocket::join_group(const SocketAddress& group) {
  auto socket = bind_socket(group, SOCK_DGRAM, true);
  if (!socket) return tl::unexpected(socket.error());
  if (const auto joined = add_membership(socket->get(), group); !joined) {
    return tl::unexpected(joined.error());
  }
  return DatagramSocket(std::move(*socket));
}

SocketAddress DatagramSocket::local_address() const { return bound_address_of(handle()); }

void DatagramSocket::allow_broadcasts() { set_option(socket_.get(), SOL_SOCKET, SO_BROADCAST, 1); }

void DatagramSocket::set_send_buffer(int bytes) {
  set_option(socket_.get(), SOL_SOCKET, SO_SNDBUF, bytes);
}

void DatagramSocket::set_receive_buffer(int bytes) {
  set_option(socket_.get(), SOL_SOCKET, SO_RCVBUF, bytes);
#ifdef SO_RCVBUFFORCE
  set_option(socket_.get(), SOL_SOCKET, SO_RCVBUFFORCE, bytes);
#endif
}

void DatagramSocket::report_local_addresses() {
  set_option(socket_.get(), IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
#ifdef IP_PKTINFO
  set_option(socket_.get(), IPPROTO_IP, IP_PKTINFO, 1);
#endif
}

SystemResult<TcpSocket> TcpSocket::begin_connecting(const SocketAddress& remote) {
  auto socket = make_socket(remote.family, SOCK_STREAM);
  if (!socket) return tl::unexpected(socket.error());
  const SystemResult<> connected = connect_socket(socket->get(), remote);
  if (!connected && connected.error() != EINPROGRESS) return tl::unexpected(connected.error());
  return TcpSocket(std::move(*socket));
}

SystemResult<SocketAddress> TcpSocket::finish_connecting() const {
  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(handle(), SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) return tl::unexpected(error);
  NativeAddress remote;
  size = sizeof remote;
  if (::getpeername(handle(), &remote.any, &size) != 0) return last_error();
  // With nobody listening on a local port, TCP can connect a socket to itself.
  if (bound_address_of(handle()) == remote.address()) return tl::unexpected(ECONNREFUSED);
  return remote.address();
}

void TcpSocket::tune(const Tuning& tuning) {
  const int socket = socket_.get();
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_SNDBUF, tuning.send_buffer_bytes);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, tuning.quiet_s);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, tuning.probe_interval_s);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, tuning.probes);
#endif
#ifdef TCP_USER_TIMEOUT
  set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT,
             (tuning.quiet_s + tuning.probes * tuning.probe_interval_s) * 1000);
#endif
#ifdef TCP_NOTSENT_LOWAT
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, tuning.max_unsent_bytes);
#endif
}

void TcpSocket::discard_input() {
  constexpr int max_reads = 64;  // A peer that keeps sending must not keep the socket open.
  std::array<std::uint8_t, std::size_t{16} * 1024> unread;
  for (int i = 0; i < max_reads && read_some(unread).value_or(0) > 0; ++i) {
  }
}

SystemResult<std::size_t> TcpSocket::read_some(std::span<std::uint8_t> into) {
  return count_of(::read(handle(), into.data(), into.size()));
}

SystemResult<std::size_t> TcpSocket::write_some(std::span<const std::uint8_t> bytes) {
  return count_of(::send(handle(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

std::size_t TcpSocket::unsent_bytes() const {
  int count = 0;
#ifdef SIOCOUTQNSD
  ::ioctl(handle(), SIOCOUTQNSD, &count);
#endif
  return count;
}

SystemResult<TcpListener> TcpListener::listen(const SocketAddress& local) {
  auto socket = bind_socket(local, SOCK_STREAM, true);
  if (!socket) return tl::unexpected(socket.error());
  if (::listen(socket->get(), SOMAXCONN) != 0) return last_error();
  return TcpListener(std::move(*socket));
}

SocketAddress TcpListener::local_address() const { return bound_address_of(handle()); }

SystemResult<TcpListener::Client> TcpListener::accept() {
  NativeAddress remote;
  socklen_t size = sizeof remote;
  Descriptor socket(::accept4(socket_.get(), &remote.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) return last_error();
  return Client{TcpSocket(std::move(socket)), remote.address()};
}

}  // namespace mavloom::os
