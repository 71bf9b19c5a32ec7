#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/web/http.hpp"

namespace mavloom::web {

struct ListenAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  ///< With 0, the system chooses a free one.
};

/// Reads `PORT`, `HOST:PORT` or `[IPV6]:PORT`.
Result<ListenAddress> parse_listen_address(std::string_view text);

/// The headers and the `?token=` of a request by which its access is decided.
struct Credentials {
  std::string_view host;
  std::optional<std::string_view> origin;
  std::string_view authorization;
  std::string_view query_token;
};

/// Decides who may read from a server.
struct AccessPolicy {
  /// The names that a Host header may hold besides `localhost` and an IP address. Others are
  /// refused, since a foreign site may have pointed its own name at this machine (DNS rebinding).
  std::vector<std::string> names;
  /// Every request must carry this token, unless it is empty.
  std::string token;
  /// Ends the refusal of an unknown name, which begins "Use its IP address, or".
  std::string how_to_add_name = "add the name to its access policy";

  /// Returns the refusal to send, or nothing if the request may pass.
  std::optional<Response> refuse(const Credentials& credentials) const;
};

/// This machine's name, as DNS and as multicast DNS know it.
std::vector<std::string> own_host_names();

/// Makes a token of 128 bits from the system's random source, in hexadecimal.
Result<std::string> random_token();

/// Reads a file that holds one word of 16 to 256 printable ASCII characters.
Result<std::string> read_token(const std::string& path);

}  // namespace mavloom::web
