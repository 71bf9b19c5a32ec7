#pragma once

#include <cstdint>
#include <string>

namespace mavloom::link {

/// "HOST:PORT", with an IPv6 address in brackets.
inline std::string host_and_port(const std::string& host, std::uint16_t port) {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]:" : host + ":") + std::to_string(port);
}

}  // namespace mavloom::link
