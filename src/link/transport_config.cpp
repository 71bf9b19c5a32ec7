#include "mavloom/link/transport_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "link/address_forms.hpp"
#include "link/scheme_table.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t max_spelling_size = 4096;

std::optional<Scheme> scheme_spelled(std::string_view word) {
  for (const Scheme scheme : all_schemes()) {
    if (!word.empty() && std::ranges::count(traits_of(scheme).spellings, word) > 0) return scheme;
  }
  return std::nullopt;
}

Result<TransportConfig> parse_spelling(std::string_view text) {
  const std::size_t colon = text.find(':');
  const std::string first = base::to_lower(text.substr(0, colon));
  if (colon != std::string_view::npos && first.find('/') == std::string_view::npos) {
    std::string_view rest = text.substr(colon + 1);
    if (rest.starts_with("//")) rest.remove_prefix(2);
    if (const auto scheme = scheme_spelled(first))
      return row_of(*scheme).parse_address(*scheme, rest);
    if (first == "udp") return fail(ambiguous_udp(rest));
    if (is_bare_host_and_port(text)) return fail(ambiguous_udp(text));
  } else if (text.find_first_of("/,") != std::string_view::npos) {
    return parse_serial_address(Scheme::serial, text);
  }
  if (first.find(".tlog") != std::string::npos)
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
  const SchemeRow& row = row_of(config.scheme);
  return fmt::format("{}:{}", row.traits.spellings.front(), row.print_address(config));
}

std::string_view to_string(State state) {
  constexpr std::array<std::string_view, 4> names = {"connecting", "up", "down", "finished"};
  return names[static_cast<std::size_t>(state)];
}

}  // namespace mavloom::link
