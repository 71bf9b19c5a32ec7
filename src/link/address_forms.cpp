#include "link/address_forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "mavloom/base/text.hpp"
#include "mavloom/link/host_port.hpp"
#include "mavloom/link/scheme_traits.hpp"
#include "mavloom/os/network.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t max_host_size = 253;
constexpr std::int64_t min_baud = 50;
constexpr std::int64_t max_baud = 100'000'000;
constexpr std::string_view default_group = "239.255.145.50";
constexpr std::string_view default_port = "14550";
constexpr auto nowhere = std::string_view::npos;

bool consists_of(std::string_view text, std::string_view allowed) {
  return !text.empty() && text.find_first_not_of(allowed) == nowhere;
}

bool is_decimal(std::string_view text) { return consists_of(text, "0123456789"); }

std::optional<std::int64_t> decimal_between(std::string_view text, std::int64_t low,
                                            std::int64_t high) {
  const auto number = is_decimal(text) ? base::parse_integer(text) : std::nullopt;
  return number && *number >= low && *number <= high ? number : std::nullopt;
}

enum class HostKind { name, unicast, wildcard, group };

HostKind host_kind_of(os::IpAddressKind kind) {
  if (kind == os::IpAddressKind::wildcard) return HostKind::wildcard;
  return kind == os::IpAddressKind::multicast ? HostKind::group : HostKind::unicast;
}

Result<HostKind> classify_ipv6(const std::string& host) {
  const std::string digits = host.substr(0, host.find('%'));
  const auto kind = os::classify_ip_address(digits);
  if (!kind || host.ends_with('%') || digits.find(':') == nowhere) {
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not an IPv6 address", host));
  }
  return host_kind_of(*kind);
}

Result<HostKind> classify_host(const std::string& host) {
  if (host.find(':') != nowhere) return classify_ipv6(host);
  if (consists_of(host, "0123456789.")) {
    if (const auto kind = os::classify_ip_address(host)) return host_kind_of(*kind);
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not an IPv4 address", host));
  }
  const bool is_name = std::ranges::all_of(host, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  });
  if (host.size() > max_host_size)
    return fail(ErrorCode::limit_exceeded,
                fmt::format("a host name has at most {} bytes", max_host_size));
  if (is_name) return HostKind::name;
  return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not a host name or address", host));
}

struct HostAndPort {
  std::string_view host;
  std::string_view port;
};

Result<HostAndPort> split_host(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = text.find(bracketed ? ']' : ':');
  if (!bracketed) {
    if (end == nowhere) return is_decimal(text) ? HostAndPort{"", text} : HostAndPort{text, ""};
    if (text.find(':', end + 1) == nowhere) return {{text.substr(0, end), text.substr(end + 1)}};
    return fail(ErrorCode::invalid_argument,
                "expected HOST:PORT; an IPv6 address goes in brackets, as in [::1]:14550");
  }
  if (end == nowhere)
    return fail(ErrorCode::invalid_argument, "the ']' after the IPv6 address is missing");
  const std::string_view host = text.substr(1, end - 1);
  const std::string_view rest = text.substr(end + 1);
  if (host.find(':') == nowhere)
    return fail(ErrorCode::invalid_argument, "only an IPv6 address goes in brackets");
  if (!rest.empty() && rest.front() != ':')
    return fail(ErrorCode::invalid_argument, "expected ':PORT' after the ']'");
  return {{host, rest.substr(rest.empty() ? 0 : 1)}};
}

Result<> check_host(const TransportConfig& config) {
  const SchemeTraits& traits = traits_of(config);
  const auto kind = classify_host(config.address);
  if (!kind) return fail(kind.error());
  const std::string where = host_and_port(config.address, config.port);
  if (traits.joins_group) {
    if (*kind == HostKind::group) return {};
    return fail(ErrorCode::invalid_argument,
                fmt::format("'{}' is not a multicast group, such as {} or [ff02::1%eth0]",
                            config.address, default_group));
  }
  if (*kind == HostKind::group && !traits.has_one_destination) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("that is a multicast group: write mcast:{}", where));
  }
  if (traits.broadcasts && config.address.find(':') != nowhere) {
    return fail(ErrorCode::invalid_argument,
                "IPv6 has no broadcast: use a group, as in mcast:[ff02::1%eth0]:14550");
  }
  if (*kind != HostKind::wildcard || traits.listens) return {};
  return fail(
      ErrorCode::invalid_argument,
      fmt::format(
          "nothing can be sent to {}. To listen there, write {}:{}; to send, name the other side, "
          "such as 127.0.0.1",
          config.address, traits.is_connection ? "tcpin" : "udpin", where));
}

/// Where the baud rates begin. Names such as by-path/pci-0000:00:14.0-usb-0:2:1.0 keep their
/// colons.
std::size_t find_baud_separator(std::string_view text) {
  const std::size_t name = text.rfind('/') + 1;
  const std::size_t comma = text.find(',', name);
  const std::size_t colon = text.substr(0, comma).rfind(':');
  if (colon == nowhere || colon < name) return comma;
  const bool has_own_colons = text.find("/by-") != nowhere;
  const bool is_rate = is_decimal(text.substr(0, comma).substr(colon + 1));
  return is_rate || !has_own_colons ? colon : comma;
}

}  // namespace

Result<TransportConfig> parse_network_address(Scheme scheme, std::string_view text) {
  const SchemeTraits& traits = traits_of(scheme);
  auto parts = split_host(text);
  if (!parts) return fail(parts.error());
  if (traits.joins_group) {
    if (parts->host.empty()) parts->host = default_group;
    if (parts->port.empty()) parts->port = default_port;
  } else if (parts->port.empty() || is_decimal(text)) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("expected HOST:PORT, as in {}:127.0.0.1:{}", traits.spellings.front(),
                            parts->port.empty() ? default_port : parts->port));
  }
  const int lowest = traits.listens ? 0 : 1;
  const auto port = decimal_between(parts->port, lowest, UINT16_MAX);
  if (!port)
    return fail(ErrorCode::invalid_argument,
                fmt::format("'{}' is not a port from {} to 65535", parts->port, lowest));

  TransportConfig config{.scheme = scheme,
                         .address = std::string(parts->host.empty() ? "0.0.0.0" : parts->host),
                         .port = static_cast<std::uint16_t>(*port)};
  if (const auto checked = check_host(config); !checked) return fail(checked.error());
  return config;
}

Result<TransportConfig> parse_serial_address(Scheme scheme, std::string_view text) {
  const std::size_t separator = find_baud_separator(text);
  TransportConfig config{.scheme = scheme, .address = std::string(text.substr(0, separator))};
  if (config.address.empty())
    return fail(ErrorCode::invalid_argument, "expected a device, as in serial:/dev/ttyUSB0:57600");
  if (separator == nowhere) return config;
  config.bauds.clear();
  for (const std::string_view rate : base::split(text.substr(separator + 1), ',')) {
    const auto baud = decimal_between(base::trim(rate), min_baud, max_baud);
    if (!baud) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("'{}' is not a baud rate from {} to {}", rate, min_baud, max_baud));
    }
    config.bauds.push_back(static_cast<std::uint32_t>(*baud));
  }
  return config;
}

Result<TransportConfig> parse_log_address(Scheme scheme, std::string_view text) {
  if (text.empty())
    return fail(ErrorCode::invalid_argument, "expected a log, as in file:flight.tlog");
  return TransportConfig{.scheme = scheme, .address = std::string(text)};
}

std::string print_network_address(const TransportConfig& config) {
  return host_and_port(config.address, config.port);
}

// Parsing takes one `//` after the colon for part of the scheme, so such a path needs another.
std::string print_path_address(const TransportConfig& config) {
  return config.address.starts_with("//") ? "//" + config.address : config.address;
}

std::string print_serial_address(const TransportConfig& config) {
  std::string text = print_path_address(config);
  for (std::size_t i = 0; i < config.bauds.size(); ++i) {
    text += fmt::format("{}{}", i == 0 ? ':' : ',', config.bauds[i]);
  }
  return text;
}

bool is_bare_host_and_port(std::string_view text) {
  const auto parts = split_host(text);
  return parts && is_decimal(parts->port);
}

Error ambiguous_udp(std::string_view address) {
  std::string listening(address.empty() ? "HOST:PORT" : address);
  std::string sending = listening;
  if (const auto parts = split_host(address); parts && !parts->port.empty()) {
    if (parts->host.empty()) listening = fmt::format("0.0.0.0:{}", parts->port);
    if (parts->host.empty() || classify_host(std::string(parts->host)) == HostKind::wildcard) {
      sending = fmt::format("HOST:{}", parts->port);
    }
  }
  return {ErrorCode::invalid_argument,
          fmt::format("this listens in some tools and sends in others. Write udpin:{} to listen, "
                      "or udpout:{} to "
                      "send",
                      listening, sending)};
}

}  // namespace mavloom::link
