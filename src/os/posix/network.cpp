#include "mavloom/os/network.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "os/posix/calls.hpp"

namespace mavloom::os {
namespace {

in_addr_t ipv4_number_of(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

std::string ipv4_text_of(in_addr_t number) {
  std::array<char, INET_ADDRSTRLEN> text{};
  ::inet_ntop(AF_INET, &number, text.data(), text.size());
  return text.data();
}

}  // namespace

std::optional<IpAddressKind> classify_ip_address(const std::string& text) {
  using enum IpAddressKind;
  if (in_addr v4{}; ::inet_pton(AF_INET, text.c_str(), &v4) == 1) {
    if (v4.s_addr == INADDR_ANY) return wildcard;
    return IN_MULTICAST(ntohl(v4.s_addr)) ? multicast : unicast;
  }
  if (in6_addr v6{}; ::inet_pton(AF_INET6, text.c_str(), &v6) == 1) {
    if (IN6_IS_ADDR_UNSPECIFIED(&v6)) return wildcard;
    return IN6_IS_ADDR_MULTICAST(&v6) ? multicast : unicast;
  }
  return std::nullopt;
}

std::optional<std::string> host_name() {
  std::array<char, 256> name{};
  if (::gethostname(name.data(), name.size() - 1) != 0) return std::nullopt;
  return name.data();
}

SystemResult<std::vector<Ipv4Interface>> list_ipv4_interfaces() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return last_error();
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  std::vector<Ipv4Interface> interfaces;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_netmask == nullptr) continue;
    if (each->ifa_addr->sa_family != AF_INET) continue;
    const in_addr_t own = ipv4_number_of(each->ifa_addr);
    interfaces.push_back({each->ifa_name, ipv4_text_of(own),
                          ipv4_text_of(own | ~ipv4_number_of(each->ifa_netmask))});
  }
  return interfaces;
}

}  // namespace mavloom::os
