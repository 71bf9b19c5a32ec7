#include "os/socket_address.hpp"

#include <netdb.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "mavloom/base/text.hpp"
#include "os/posix/native_address.hpp"
#include "os/posix/socket_calls.hpp"

namespace mavloom::os {
namespace {

/// Appends what `getaddrinfo` finds, and returns its error.
int find_addresses(const std::string& name, int flags, std::vector<SocketAddress>& addresses) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_DGRAM};
  addrinfo* first = nullptr;
  if (const int error = ::getaddrinfo(name.c_str(), nullptr, &hints, &first)) return error;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, ::freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    NativeAddress native;
    if (entry->ai_addrlen > sizeof native) continue;
    std::memcpy(&native.v6, entry->ai_addr, entry->ai_addrlen);
    addresses.push_back(native.address());
  }
  return 0;
}

}  // namespace

std::optional<SocketAddress> SocketAddress::parse(const std::string& host, std::uint16_t port) {
  std::vector<SocketAddress> found;
  if (find_addresses(host, AI_NUMERICHOST, found) != 0 || found.empty()) return std::nullopt;
  return found.front().with_port(port);
}

bool SocketAddress::is_wildcard() const { return bytes == decltype(bytes){}; }

bool SocketAddress::is_loopback() const {
  if (family == AddressFamily::ipv4) return bytes[0] == IN_LOOPBACKNET;
  const auto v6 = native_host<in6_addr>(*this);
  return IN6_IS_ADDR_LOOPBACK(&v6);
}

bool SocketAddress::is_multicast() const {
  if (family == AddressFamily::ipv4) return IN_MULTICAST(ntohl(native_host<in_addr>(*this).s_addr));
  const auto v6 = native_host<in6_addr>(*this);
  return IN6_IS_ADDR_MULTICAST(&v6);
}

bool SocketAddress::is_local() const {
  // Only an address of this host can be bound. If the test itself fails, the answer is yes: taking
  // our own echo for another host's datagram would make a routing loop.
  const auto socket = bind_socket(with_port(0), SOCK_DGRAM, false);
  return socket || socket.error() != EADDRNOTAVAIL;
}

bool SocketAddress::reaches_many_hosts() const {
  if (is_multicast()) return true;
  if (family != AddressFamily::ipv4) return false;
  // Only the routing table knows a subnet's broadcast. Connecting asks it, and sends nothing.
  const auto socket = make_socket(family, SOCK_DGRAM);
  if (!socket) return false;
  const SystemResult<> connected = connect_socket(socket->get(), *this);
  return !connected && connected.error() == EACCES;
}

std::string SocketAddress::host() const {
  const NativeAddress native = NativeAddress::of(*this);
  std::array<char, 80> digits{};
  ::getnameinfo(&native.any, native.size(), digits.data(), digits.size(), nullptr, 0,
                NI_NUMERICHOST);
  const std::string text = digits.data();
  const bool is_mapped =
      family == AddressFamily::ipv6 && IN6_IS_ADDR_V4MAPPED(&native.v6.sin6_addr);
  return is_mapped ? text.substr(text.rfind(':') + 1) : text;
}

Result<std::vector<std::string>> resolve_host_name(const std::string& name) {
  std::vector<SocketAddress> found;
  const int error = find_addresses(name, 0, found);
  if (error == EAI_SYSTEM) return fail(code_of_errno(errno), base::system_error_text(errno));
  if (error != 0) return fail(ErrorCode::not_found, ::gai_strerror(error));
  std::vector<std::string> hosts(found.size());
  std::ranges::transform(found, hosts.begin(), &SocketAddress::host);
  return hosts;
}

}  // namespace mavloom::os
