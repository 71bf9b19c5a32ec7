#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

enum class IpAddressKind : std::uint8_t { unicast, wildcard, multicast };

/// Empty unless `text` is a whole IPv4 address, or an IPv6 address without brackets or a zone.
std::optional<IpAddressKind> classify_ip_address(const std::string& text);

/// The name that this machine gives itself, if it has one.
std::optional<std::string> host_name();

struct Ipv4Interface {
  std::string name;       ///< Such as "eth0".
  std::string address;    ///< Such as "192.168.1.7".
  std::string broadcast;  ///< The last address of its subnet, such as "192.168.1.255".
};

/// An entry for each IPv4 address of this machine, in the system's order.
SystemResult<std::vector<Ipv4Interface>> list_ipv4_interfaces();

}  // namespace mavloom::os
