#include "link/scheme_table.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "link/address_forms.hpp"
#include "link/replay/replay.hpp"
#include "link/system/polling_loop.hpp"
#include "link/virtual/network.hpp"

namespace mavloom::link {
namespace {

template <class AnyLoop>
Opened open_replay_on(AnyLoop& loop, const OpenRequest& request) {
  return open_replay(loop, request.config, request.messages, request.listener);
}

// The table is written as a switch, so that a scheme without a row does not compile.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
constexpr std::optional<SchemeRow> describe(Scheme scheme) {
  switch (scheme) {
    case Scheme::udp_in:
      return SchemeRow{
          {.spellings = {"udpin"}, .own_options = {"coalesce", "peer-timeout"}, .listens = true},
          parse_network_address,
          print_network_address,
          open_udp,
          open_virtual_udp};
    case Scheme::udp_out:
      return SchemeRow{{.spellings = {"udpout"},
                        .own_options = {"coalesce", "peer-timeout", "any-sender", "follow-sender"},
                        .has_one_destination = true},
                       parse_network_address,
                       print_network_address,
                       open_udp,
                       open_virtual_udp};
    case Scheme::udp_broadcast:
      return SchemeRow{{.spellings = {"udpbcast"},
                        .own_options = {"coalesce", "peer-timeout"},
                        .broadcasts = true},
                       parse_network_address,
                       print_network_address,
                       open_udp,
                       open_virtual_udp};
    case Scheme::multicast:
      return SchemeRow{{.spellings = {"mcast"},
                        .own_options = {"coalesce", "peer-timeout"},
                        .joins_group = true},
                       parse_network_address,
                       print_network_address,
                       open_udp,
                       open_virtual_udp};
    case Scheme::tcp_in:
      return SchemeRow{{.spellings = {"tcpin"}, .listens = true, .is_connection = true},
                       parse_network_address,
                       print_network_address,
                       open_tcp_in,
                       open_virtual_tcp_in};
    case Scheme::tcp_out:
      return SchemeRow{
          {.spellings = {"tcpout", "tcp"}, .own_options = {"retry-timeout"}, .is_connection = true},
          parse_network_address,
          print_network_address,
          open_tcp_out,
          open_virtual_tcp_out};
    case Scheme::serial:
      return SchemeRow{
          {.spellings = {"serial"}, .own_options = {"baud", "flow-control"}, .is_serial = true},
          parse_serial_address,
          print_serial_address,
          open_serial,
          open_virtual_serial};
    case Scheme::file:
      return SchemeRow{
          {.spellings = {"file"}, .own_options = {"speed", "ground"}, .is_replay = true},
          parse_log_address,
          print_path_address,
          open_replay_on<PollingLoop>,
          open_replay_on<VirtualLoop>};
  }
  return std::nullopt;
}
#pragma GCC diagnostic pop

constexpr std::size_t scheme_count = [] {
  std::size_t count = 0;
  while (describe(static_cast<Scheme>(count))) ++count;
  return count;
}();

template <std::size_t... Index>
constexpr auto tabulate(std::index_sequence<Index...> /*indexes*/) {
  return std::pair(std::array{static_cast<Scheme>(Index)...},
                   std::array{*describe(static_cast<Scheme>(Index))...});
}

constexpr auto schemes_and_rows = tabulate(std::make_index_sequence<scheme_count>());

}  // namespace

const SchemeRow& row_of(Scheme scheme) {
  return schemes_and_rows.second.at(static_cast<std::size_t>(scheme));
}

const SchemeTraits& traits_of(Scheme scheme) { return row_of(scheme).traits; }

std::span<const Scheme> all_schemes() { return schemes_and_rows.first; }

bool SchemeTraits::has_own_option(std::string_view name) const {
  return !name.empty() && std::ranges::find(own_options, name) != own_options.end();
}

}  // namespace mavloom::link
