#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/web/server/http.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::app::web {

struct ListenAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;
};

/// Reads `PORT`, `HOST:PORT` or `[IPV6]:PORT`.
Result<ListenAddress> parse_listen_address(std::string_view text);

/// What a request says of where it comes from and who sent it.
struct Credentials {
  std::string_view host;
  std::optional<std::string_view> origin;
  std::string_view authorization;
  std::string_view query_token;
};

/// Who may read.
struct AccessPolicy {
  /// What a Host header may hold besides `localhost` and an IP address. Any other name may be one
  /// that a foreign site has pointed at this machine.
  std::vector<std::string> names;
  /// If empty, none is asked for.
  std::string token;

  /// The answer to a request that is not let in.
  std::optional<Response> refuse(const Credentials& credentials) const;
};

/// This machine's name, as DNS and as multicast DNS know it.
std::vector<std::string> own_host_names();

Result<std::string> random_token();
Result<std::string> read_token(const std::string& path);

}  // namespace mavloom::app::web
