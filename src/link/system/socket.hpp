#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "mavloom/os/file.hpp"

namespace mavloom::link {

/// An IPv4 or IPv6 address with its port, or neither.
struct SocketAddress {
  /// Never asks a resolver.
  static std::optional<SocketAddress> parse(const std::string& host, std::uint16_t port);
  static SocketAddress of_socket(int socket);

  int family() const { return any.sa_family; }
  socklen_t size() const { return family() == AF_INET ? sizeof v4 : sizeof v6; }
  std::uint16_t port() const { return ntohs(family() == AF_INET ? v4.sin_port : v6.sin6_port); }
  SocketAddress with_port(std::uint16_t port) const;

  bool is_wildcard() const;
  bool is_loopback() const;
  /// Whether it is one of this host's own. Costs system calls.
  bool is_local() const;
  /// Whether it is a broadcast or multicast address. Costs system calls.
  bool reaches_many_hosts() const;

  /// An IPv4 address that came through an IPv6 socket is written as IPv4.
  std::string host() const;
  std::string text() const;

  bool operator==(const SocketAddress& other) const;

  struct Hash {
    std::size_t operator()(const SocketAddress& address) const noexcept;
  };

  union {
    sockaddr_in6 v6{};
    sockaddr_in v4;
    sockaddr any;
  };
};

/// A socket, or the `errno` value that says why there is none.
using SocketResult = tl::expected<os::Descriptor, int>;

inline tl::unexpected<int> last_error() { return tl::unexpected<int>(errno); }

inline bool would_block(int error) { return error == EAGAIN || error == EINTR; }

bool set_option(int socket, int level, int name, int value);

/// It never blocks, and other programs do not inherit it.
SocketResult make_socket(int family, int type);

/// `[::]` also hears IPv4, and only that on a system without IPv6.
SocketResult bind_socket(const SocketAddress& address, int type, bool reuse_address);

}  // namespace mavloom::link
