#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::os {

enum class AddressFamily : std::uint16_t { none, ipv4, ipv6 };

/// An IPv4 or IPv6 address with its port, or neither.
struct SocketAddress {
  /// Reads a numeric address, and never asks a resolver.
  static std::optional<SocketAddress> parse(const std::string& host, std::uint16_t port);

  SocketAddress with_port(std::uint16_t other_port) const {
    return {bytes, zone, other_port, family};
  }

  bool is_wildcard() const;
  bool is_loopback() const;
  bool is_multicast() const;

  /// Whether it is one of this host's own. It costs system calls.
  bool is_local() const;

  /// Whether it is a broadcast or multicast address. It costs system calls.
  bool reaches_many_hosts() const;

  /// The address without its port. An IPv4 address that came through an IPv6 socket is written as
  /// IPv4.
  std::string host() const;

  /// The members have no padding between them, and each datagram is compared, so this is one step.
  bool operator==(const SocketAddress& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }

  struct Hash {
    std::size_t operator()(const SocketAddress& address) const noexcept {
      constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;  // It is 2^64 over the golden ratio.
      std::array<std::uint64_t, 2> halves{};
      std::memcpy(halves.data(), address.bytes.data(), sizeof halves);
      return static_cast<std::size_t>((halves[0] * odd + halves[1]) * odd + address.port);
    }
  };

  /// In the network's order. IPv4 has the first four, and the rest are 0.
  std::array<std::uint8_t, 16> bytes{};
  /// The interface that a link-local IPv6 address belongs to, or 0.
  std::uint32_t zone = 0;
  std::uint16_t port = 0;
  AddressFamily family = AddressFamily::none;
};

static_assert(std::has_unique_object_representations_v<SocketAddress>);

/// Asks the system's resolver for a name's numeric addresses. It may block for many seconds.
Result<std::vector<std::string>> resolve_host_name(const std::string& name);

}  // namespace mavloom::os
