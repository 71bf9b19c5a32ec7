#include "link/system/socket.hpp"

#include <netdb.h>

#include <array>
#include <cstring>
#include <string_view>

#include "mavloom/link/host_port.hpp"

namespace mavloom::link {

std::optional<SocketAddress> SocketAddress::parse(const std::string& host, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return std::nullopt;
  SocketAddress address;
  std::memcpy(&address.v6, found->ai_addr, found->ai_addrlen);
  freeaddrinfo(found);
  return address.with_port(port);
}

SocketAddress SocketAddress::of_socket(int socket) {
  SocketAddress address;
  socklen_t size = sizeof address;
  getsockname(socket, &address.any, &size);
  return address;
}

SocketAddress SocketAddress::with_port(std::uint16_t port) const {
  SocketAddress address = *this;
  (family() == AF_INET ? address.v4.sin_port : address.v6.sin6_port) = htons(port);
  return address;
}

bool SocketAddress::is_wildcard() const {
  if (family() == AF_INET) return v4.sin_addr.s_addr == INADDR_ANY;
  return IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr);
}

bool SocketAddress::is_loopback() const {
  if (family() == AF_INET) return ntohl(v4.sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
  return IN6_IS_ADDR_LOOPBACK(&v6.sin6_addr);
}

bool SocketAddress::is_local() const {
  // Without a descriptor to ask with, the safe answer is the one that cannot make a loop.
  const auto socket = bind_socket(with_port(0), SOCK_DGRAM, false);
  return socket || socket.error() != EADDRNOTAVAIL;
}

bool SocketAddress::reaches_many_hosts() const {
  if (family() != AF_INET) return IN6_IS_ADDR_MULTICAST(&v6.sin6_addr);
  if (IN_MULTICAST(ntohl(v4.sin_addr.s_addr))) return true;
  // Only the routing table knows a subnet's broadcast. Connecting asks it, and sends nothing.
  const auto socket = make_socket(AF_INET, SOCK_DGRAM);
  return socket && connect(socket->get(), &any, size()) != 0 && errno == EACCES;
}

std::string SocketAddress::host() const {
  std::array<char, 80> digits{};
  getnameinfo(&any, size(), digits.data(), digits.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string text = digits.data();
  const bool is_mapped = family() == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr);
  return is_mapped ? text.substr(text.rfind(':') + 1) : text;
}

std::string SocketAddress::text() const { return host_and_port(host(), port()); }

bool SocketAddress::operator==(const SocketAddress& other) const {
  if (family() != other.family() || port() != other.port()) return false;
  if (family() == AF_INET) return v4.sin_addr.s_addr == other.v4.sin_addr.s_addr;
  return IN6_ARE_ADDR_EQUAL(&v6.sin6_addr, &other.v6.sin6_addr) &&
         v6.sin6_scope_id == other.v6.sin6_scope_id;
}

std::size_t SocketAddress::Hash::operator()(const SocketAddress& address) const noexcept {
  constexpr std::size_t odd = 0x9E3779B1;
  if (address.family() == AF_INET) return address.v4.sin_addr.s_addr * odd + address.port();
  const std::string_view bytes(reinterpret_cast<const char*>(&address.v6.sin6_addr),
                               sizeof(in6_addr));
  return std::hash<std::string_view>()(bytes) + address.port();
}

bool set_option(int socket, int level, int name, int value) {
  return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

SocketResult make_socket(int family, int type) {
  os::Descriptor socket(::socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return last_error();
  if (family == AF_INET6) set_option(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, 0);
  return socket;
}

SocketResult bind_socket(const SocketAddress& address, int type, bool reuse_address) {
  auto socket = make_socket(address.family(), type);
  if (!socket) {
    const bool falls_back =
        socket.error() == EAFNOSUPPORT && address.family() == AF_INET6 && address.is_wildcard();
    if (!falls_back) return socket;
    return bind_socket(*SocketAddress::parse("0.0.0.0", address.port()), type, reuse_address);
  }
  if (reuse_address) set_option(socket->get(), SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(socket->get(), &address.any, address.size()) != 0) return last_error();
  return socket;
}

}  // namespace mavloom::link
