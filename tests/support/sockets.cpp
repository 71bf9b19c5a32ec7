#include "support/sockets.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <system_error>

namespace mavloom::test {
namespace {

using SteadyClock = std::chrono::steady_clock;

void require_call(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

Wait left_until(SteadyClock::time_point end) {
  return std::max(std::chrono::ceil<Wait>(end - SteadyClock::now()), no_wait);
}

bool becomes_ready(int descriptor, short event, Wait limit) {
  const auto end = SteadyClock::now() + limit;
  pollfd entry{descriptor, event, 0};
  int count = 0;
  do {
    count = poll(&entry, 1, static_cast<int>(left_until(end).count()));
  } while (count < 0 && errno == EINTR);
  return count > 0;
}

struct Endpoint {
  Endpoint() = default;
  Endpoint(const std::string& host, std::uint16_t port) {
    const addrinfo hints{.ai_flags = AI_NUMERICHOST};
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
      throw std::runtime_error("not an address: " + host);
    }
    size = found->ai_addrlen;
    std::memcpy(&storage, found->ai_addr, size);
    freeaddrinfo(found);
  }

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  std::uint16_t port() const { return ntohs(storage.sin6_port); }  // IPv4 has it in that place.
  std::string host() {
    std::array<char, 80> text{};
    getnameinfo(get(), size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
  }

  sockaddr_in6 storage{};
  socklen_t size = sizeof storage;
};

void set_number(const os::Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

os::Descriptor new_socket(Endpoint& endpoint, int type) {
  os::Descriptor socket(::socket(endpoint.get()->sa_family, type | SOCK_CLOEXEC, 0));
  require_call(static_cast<bool>(socket), "socket");
  return socket;
}

os::Descriptor bound_socket(Endpoint endpoint, int type) {
  os::Descriptor socket = new_socket(endpoint, type);
  if (type == SOCK_STREAM) set_number(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  require_call(bind(socket.get(), endpoint.get(), endpoint.size) == 0, "bind");
  return socket;
}

std::uint16_t bound_port(const os::Descriptor& socket) {
  Endpoint endpoint;
  getsockname(socket.get(), endpoint.get(), &endpoint.size);
  return endpoint.port();
}

std::string_view viewed_as_text(wire::Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Empty if the time runs out, and an empty string at the end of the stream.
std::optional<std::string> read_up_to(int descriptor, std::size_t count, Wait limit) {
  if (!becomes_ready(descriptor, POLLIN, limit)) return std::nullopt;
  std::string bytes(std::min<std::size_t>(count, 65536), '\0');
  bytes.resize(std::max<ssize_t>(read(descriptor, bytes.data(), bytes.size()), 0));
  return bytes;
}

}  // namespace

Stream::Stream(os::Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  fcntl(descriptor_.get(), F_SETFL, O_NONBLOCK);
  set_number(descriptor_, IPPROTO_TCP, TCP_NODELAY, 1);
}

void Stream::send(wire::Bytes bytes) const { send(viewed_as_text(bytes)); }

void Stream::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    if (!becomes_ready(descriptor(), POLLOUT, patience)) throw std::runtime_error("nobody reads");
    ssize_t count = ::send(descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(descriptor(), bytes.data(), bytes.size());
    require_call(count >= 0 || errno == EAGAIN, "write");
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

std::string Stream::receive(std::size_t count, Wait limit) const {
  const auto end = SteadyClock::now() + limit;
  std::string bytes;
  while (bytes.size() < count) {
    const auto more = read_up_to(descriptor(), count - bytes.size(), left_until(end));
    if (!more || more->empty()) break;
    bytes += *more;
  }
  return bytes;
}

std::string Stream::receive_some(Wait limit) const {
  return becomes_ready(descriptor(), POLLIN, limit) ? receive(SIZE_MAX, no_wait) : "";
}

bool Stream::wait_for_close(Wait limit) const {
  const auto end = SteadyClock::now() + limit;
  while (const auto more = read_up_to(descriptor(), SIZE_MAX, left_until(end))) {
    if (more->empty()) return true;
  }
  return false;
}

Stream connect_tcp(std::uint16_t port, const std::string& host, int receive_buffer) {
  Endpoint endpoint(host, port);
  os::Descriptor socket = new_socket(endpoint, SOCK_STREAM);
  if (receive_buffer > 0) set_number(socket, SOL_SOCKET, SO_RCVBUF, receive_buffer);
  require_call(connect(socket.get(), endpoint.get(), endpoint.size) == 0, "connect");
  return Stream(std::move(socket));
}

TcpListener::TcpListener(std::uint16_t port, const std::string& host, int backlog)
    : socket_(bound_socket({host, port}, SOCK_STREAM)) {
  require_call(listen(socket_.get(), backlog) == 0, "listen");
}

std::uint16_t TcpListener::port() const { return bound_port(socket_); }

std::optional<Stream> TcpListener::accept(Wait limit) const {
  if (!becomes_ready(socket_.get(), POLLIN, limit)) return std::nullopt;
  os::Descriptor socket(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  require_call(static_cast<bool>(socket), "accept");
  return Stream(std::move(socket));
}

UdpSocket::UdpSocket(std::uint16_t port, std::string host)
    : host_(std::move(host)), socket_(bound_socket({host_, port}, SOCK_DGRAM)) {
  set_number(socket_, SOL_SOCKET, SO_RCVBUF, 4 << 20);
}

std::uint16_t UdpSocket::port() const { return bound_port(socket_); }

void UdpSocket::send_to(std::uint16_t port, wire::Bytes bytes, const std::string& host) const {
  send_to(port, viewed_as_text(bytes), host);
}

void UdpSocket::send_to(std::uint16_t port, std::string_view bytes, const std::string& host) const {
  Endpoint to(host.empty() ? host_ : host, port);
  require_call(sendto(descriptor(), bytes.data(), bytes.size(), 0, to.get(), to.size) >= 0,
               "sendto");
}

std::optional<UdpSocket::Datagram> UdpSocket::receive_datagram(Wait limit) const {
  if (!becomes_ready(descriptor(), POLLIN, limit)) return std::nullopt;
  std::array<char, 65536> bytes;
  Endpoint from;
  const ssize_t size =
      recvfrom(descriptor(), bytes.data(), bytes.size(), 0, from.get(), &from.size);
  require_call(size >= 0, "recvfrom");
  return Datagram{std::string(bytes.data(), size), from.host(), from.port()};
}

std::string UdpSocket::receive(std::size_t count, Wait limit) const {
  const auto end = SteadyClock::now() + limit;
  std::string bytes;
  while (bytes.size() < count) {
    const auto datagram = receive_datagram(left_until(end));
    if (!datagram) break;
    bytes += datagram->bytes;
  }
  return bytes;
}

bool has_ipv6_loopback() {
  try {
    return UdpSocket(0, "::1").port() != 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace mavloom::test
