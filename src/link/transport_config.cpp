#include "mavloom/link/transport_config.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "mavloom/base/text.hpp"
#include "mavloom/link/host_port.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t max_spelling_size = 4096;
constexpr std::size_t max_host_size = 253;
constexpr std::int64_t min_baud = 50;
constexpr std::int64_t max_baud = 100'000'000;
constexpr std::string_view default_group = "239.255.145.50";
constexpr std::string_view default_port = "14550";
constexpr auto nowhere = std::string_view::npos;

struct SchemeName {
  std::string_view name;
  Scheme scheme;
};

// A scheme is printed by its first name here.
constexpr std::array<SchemeName, 9> scheme_names = {{{"udpin", Scheme::udp_in},
                                                     {"udpout", Scheme::udp_out},
                                                     {"udpbcast", Scheme::udp_broadcast},
                                                     {"mcast", Scheme::multicast},
                                                     {"tcpin", Scheme::tcp_in},
                                                     {"tcpout", Scheme::tcp_out},
                                                     {"tcp", Scheme::tcp_out},
                                                     {"serial", Scheme::serial},
                                                     {"file", Scheme::file}}};

std::string_view name_of(Scheme scheme) {
  return std::ranges::find(scheme_names, scheme, &SchemeName::scheme)->name;
}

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

Result<HostKind> classify_ipv6(const std::string& host) {
  in6_addr address{};
  const std::string digits = host.substr(0, host.find('%'));
  if (host.ends_with('%') || inet_pton(AF_INET6, digits.c_str(), &address) != 1) {
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not an IPv6 address", host));
  }
  if (IN6_IS_ADDR_UNSPECIFIED(&address)) return HostKind::wildcard;
  return IN6_IS_ADDR_MULTICAST(&address) ? HostKind::group : HostKind::unicast;
}

Result<HostKind> classify_host(const std::string& host) {
  if (host.find(':') != nowhere) return classify_ipv6(host);
  if (consists_of(host, "0123456789.")) {
    in_addr address{};
    if (inet_pton(AF_INET, host.c_str(), &address) != 1) {
      return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not an IPv4 address", host));
    }
    if (address.s_addr == INADDR_ANY) return HostKind::wildcard;
    return IN_MULTICAST(ntohl(address.s_addr)) ? HostKind::group : HostKind::unicast;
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

bool listens(Scheme scheme) { return scheme == Scheme::udp_in || scheme == Scheme::tcp_in; }

Result<> check_host(const TransportConfig& config) {
  const auto kind = classify_host(config.address);
  if (!kind) return fail(kind.error());
  const std::string where = host_and_port(config.address, config.port);
  if (config.scheme == Scheme::multicast) {
    if (*kind == HostKind::group) return {};
    return fail(ErrorCode::invalid_argument,
                fmt::format("'{}' is not a multicast group, such as {} or [ff02::1%eth0]",
                            config.address, default_group));
  }
  if (*kind == HostKind::group && config.scheme != Scheme::udp_out) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("that is a multicast group: write mcast:{}", where));
  }
  if (config.scheme == Scheme::udp_broadcast && config.address.find(':') != nowhere) {
    return fail(ErrorCode::invalid_argument,
                "IPv6 has no broadcast: use a group, as in mcast:[ff02::1%eth0]:14550");
  }
  if (*kind != HostKind::wildcard || listens(config.scheme)) return {};
  return fail(
      ErrorCode::invalid_argument,
      fmt::format(
          "nothing can be sent to {}. To listen there, write {}:{}; to send, name the other side, "
          "such as 127.0.0.1",
          config.address, config.scheme == Scheme::tcp_out ? "tcpin" : "udpin", where));
}

Result<TransportConfig> parse_network(Scheme scheme, std::string_view text) {
  auto parts = split_host(text);
  if (!parts) return fail(parts.error());
  if (scheme == Scheme::multicast) {
    if (parts->host.empty()) parts->host = default_group;
    if (parts->port.empty()) parts->port = default_port;
  } else if (parts->port.empty() || is_decimal(text)) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("expected HOST:PORT, as in {}:127.0.0.1:{}", name_of(scheme),
                            parts->port.empty() ? default_port : parts->port));
  }
  const int lowest = listens(scheme) ? 0 : 1;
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

Result<TransportConfig> parse_serial(std::string_view text) {
  const std::size_t separator = find_baud_separator(text);
  TransportConfig config{.scheme = Scheme::serial,
                         .address = std::string(text.substr(0, separator))};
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

Result<TransportConfig> parse_address_of(Scheme scheme, std::string_view text) {
  if (scheme == Scheme::serial) return parse_serial(text);
  if (scheme != Scheme::file) return parse_network(scheme, text);
  if (text.empty())
    return fail(ErrorCode::invalid_argument, "expected a log, as in file:flight.tlog");
  return TransportConfig{.scheme = scheme, .address = std::string(text)};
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

Result<TransportConfig> parse_spelling(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string first = base::to_lower(text.substr(0, colon));
  if (colon != nowhere && first.find('/') == nowhere) {
    std::string_view rest = text.substr(colon + 1);
    if (rest.starts_with("//")) rest.remove_prefix(2);
    const auto* known = std::ranges::find(scheme_names, first, &SchemeName::name);
    if (known != scheme_names.end()) return parse_address_of(known->scheme, rest);
    if (first == "udp") return fail(ambiguous_udp(rest));
    if (const auto parts = split_host(text); parts && is_decimal(parts->port)) {
      return fail(ambiguous_udp(text));
    }
  } else if (text.find_first_of("/,") != nowhere) {
    return parse_serial(text);
  }
  if (first.ends_with(".tlog"))
    return fail(ErrorCode::invalid_argument, fmt::format("to replay a log, write file:{}", text));
  return fail(ErrorCode::invalid_argument,
              "a link is udpin:, udpout:, udpbcast:, mcast:, tcpin: or tcpout: with HOST:PORT, "
              "serial:DEVICE:BAUD, or file:LOG");
}

}  // namespace

Result<TransportConfig> parse_transport(std::string_view spelling) {
  if (spelling.size() > max_spelling_size) {
    return fail(ErrorCode::limit_exceeded,
                fmt::format("a link's spelling has at most {} bytes", max_spelling_size));
  }
  return parse_spelling(base::trim(spelling)).map_error([&](const Error& error) {
    return Error{error.code,
                 base::printable(fmt::format("link '{}': {}", spelling, error.message))};
  });
}

std::string to_string(const TransportConfig& config) {
  std::string text = fmt::format("{}:", name_of(config.scheme));
  if (config.scheme != Scheme::serial && config.scheme != Scheme::file) {
    return text + host_and_port(config.address, config.port);
  }
  if (config.address.starts_with("//")) text += "//";
  text += config.address;
  if (config.scheme == Scheme::file) return text;
  for (std::size_t i = 0; i < config.bauds.size(); ++i) {
    text += fmt::format("{}{}", i == 0 ? ':' : ',', config.bauds[i]);
  }
  return text;
}

std::string_view to_string(State state) {
  constexpr std::array<std::string_view, 4> names = {"connecting", "up", "down", "finished"};
  return names[static_cast<std::size_t>(state)];
}

}  // namespace mavloom::link
