#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

#include "os/socket_address.hpp"

namespace mavloom::os {

inline int native_family(AddressFamily family) {
  return family == AddressFamily::ipv4 ? AF_INET : AF_INET6;
}

inline SocketAddress to_address(const in_addr& host, std::uint16_t port = 0) {
  SocketAddress address{.port = port, .family = AddressFamily::ipv4};
  std::memcpy(address.bytes.data(), &host, sizeof host);
  return address;
}

inline SocketAddress to_address(const in6_addr& host, std::uint32_t zone, std::uint16_t port = 0) {
  SocketAddress address{.zone = zone, .port = port, .family = AddressFamily::ipv6};
  std::memcpy(address.bytes.data(), &host, sizeof host);
  return address;
}

/// `Host` is `in_addr` or `in6_addr`.
template <class Host>
Host native_host(const SocketAddress& address) {
  Host host;
  std::memcpy(&host, address.bytes.data(), sizeof host);
  return host;
}

/// A `SocketAddress` as the system's calls take and give it.
union NativeAddress {
  static NativeAddress of(const SocketAddress& address) {
    NativeAddress native;
    if (address.family == AddressFamily::ipv4) {
      native.v4 = {.sin_family = AF_INET,
                   .sin_port = htons(address.port),
                   .sin_addr = native_host<in_addr>(address)};
    } else if (address.family == AddressFamily::ipv6) {
      native.v6 = {.sin6_family = AF_INET6,
                   .sin6_port = htons(address.port),
                   .sin6_addr = native_host<in6_addr>(address),
                   .sin6_scope_id = address.zone};
    }
    return native;
  }

  SocketAddress address() const {
    if (any.sa_family == AF_INET) return to_address(v4.sin_addr, ntohs(v4.sin_port));
    if (any.sa_family != AF_INET6) return {};
    return to_address(v6.sin6_addr, v6.sin6_scope_id, ntohs(v6.sin6_port));
  }

  socklen_t size() const { return any.sa_family == AF_INET ? sizeof v4 : sizeof v6; }

  sockaddr_in6 v6{};
  sockaddr_in v4;
  sockaddr any;
};

}  // namespace mavloom::os
