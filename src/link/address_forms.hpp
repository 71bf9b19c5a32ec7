#pragma once

#include <string>
#include <string_view>

#include "mavloom/link/transport_config.hpp"

// These are the forms that an address can have after a scheme's colon.
namespace mavloom::link {

/// `HOST:PORT`. The scheme's traits decide which hosts and ports make sense.
Result<TransportConfig> parse_network_address(Scheme scheme, std::string_view text);
std::string print_network_address(const TransportConfig& config);

/// `DEVICE`, with or without baud rates.
Result<TransportConfig> parse_serial_address(Scheme scheme, std::string_view text);
std::string print_serial_address(const TransportConfig& config);

/// The path of a log.
Result<TransportConfig> parse_log_address(Scheme scheme, std::string_view text);
std::string print_path_address(const TransportConfig& config);

/// Whether `text` is `HOST:PORT`, with no scheme before it.
bool is_bare_host_and_port(std::string_view text);

/// The refusal of `udp:ADDRESS` and of a bare address, which names both explicit spellings.
Error ambiguous_udp(std::string_view address);

}  // namespace mavloom::link
