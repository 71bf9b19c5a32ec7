#include "mavloom/web/access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "mavloom/base/text.hpp"
#include "mavloom/os/crypto.hpp"
#include "mavloom/os/file.hpp"
#include "mavloom/os/network.hpp"

namespace mavloom::web {
namespace {

constexpr std::size_t min_token_length = 16;
constexpr std::size_t max_token_length = 256;
constexpr std::size_t max_token_file_bytes = 4096;
constexpr std::size_t random_token_bytes = 16;

struct Authority {
  std::string_view host;
  std::optional<std::string_view> port;
};

std::optional<Authority> split_authority(std::string_view text) {
  const bool is_bracketed = text.starts_with('[');
  const std::size_t end = text.find(is_bracketed ? ']' : ':');
  if (end == std::string_view::npos) {
    return is_bracketed ? std::nullopt : std::optional(Authority{text});
  }
  const std::string_view host = is_bracketed ? text.substr(1, end - 1) : text.substr(0, end);
  const std::string_view rest = text.substr(is_bracketed ? end + 1 : end);
  if (rest.empty()) return Authority{host};
  if (rest.rfind(':') != 0) return std::nullopt;
  return Authority{host, rest.substr(1)};
}

// The port is not compared, as a tunnel changes it.
bool is_our_host(std::string_view header, const std::vector<std::string>& names) {
  const auto authority = split_authority(header);
  if (!authority) return false;
  const auto is_named = [&](std::string_view name) {
    return base::equal_ignoring_case(authority->host, name);
  };
  return os::classify_ip_address(std::string(authority->host)) || is_named("localhost") ||
         std::ranges::any_of(names, is_named);
}

bool is_same_origin(std::string_view origin, std::string_view host) {
  return base::equal_ignoring_case(origin, fmt::format("http://{}", host)) ||
         base::equal_ignoring_case(origin, fmt::format("https://{}", host));
}

std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view scheme = "Bearer ";
  if (!base::equal_ignoring_case(authorization.substr(0, scheme.size()), scheme)) return {};
  return base::trim(authorization.substr(scheme.size()));
}

}  // namespace

Result<ListenAddress> parse_listen_address(std::string_view text) {
  ListenAddress address;
  std::string_view port = text;
  if (text.find(':') != std::string_view::npos) {
    const auto authority = split_authority(text);
    if (!authority || !authority->port || authority->host.empty()) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("expected PORT, HOST:PORT or [IPV6]:PORT, got '{}'", text));
    }
    address.host = authority->host;
    port = *authority->port;
  }
  const auto number = base::integer_between(port, 0, 65535);
  if (!number) return fail(number.error().within("the port"));
  address.port = static_cast<std::uint16_t>(*number);
  return address;
}

std::optional<Response> AccessPolicy::refuse(const Credentials& credentials) const {
  if (!is_our_host(credentials.host, names)) {
    return refusal(
        HttpStatus::forbidden,
        "This server does not go by that name. Use its IP address, or " + how_to_add_name + ".");
  }
  if (credentials.origin && !is_same_origin(*credentials.origin, credentials.host)) {
    return refusal(HttpStatus::forbidden, "Pages of other sites may not read from this server.");
  }
  if (!token.empty() && !os::is_same_secret(credentials.query_token, token) &&
      !os::is_same_secret(bearer_token(credentials.authorization), token)) {
    return refusal(HttpStatus::unauthorized,
                   "The token is missing or wrong. Add ?token=TOKEN to the address, or send the "
                   "header 'Authorization: Bearer TOKEN'.");
  }
  return std::nullopt;
}

std::vector<std::string> own_host_names() {
  const std::optional<std::string> name = os::host_name();
  if (!name) return {};
  return {*name, name->substr(0, name->find('.')) + ".local"};
}

Result<std::string> random_token() {
  std::array<std::uint8_t, random_token_bytes> bytes{};
  if (const auto filled = os::fill_with_random(bytes); !filled) {
    return fail(code_of_errno(filled.error()),
                "cannot make a token: " + base::system_error_text(filled.error()));
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Result<std::string> read_token(const std::string& path) {
  const auto text = os::read_text_file(path, max_token_file_bytes);
  // The usual error would quote the path, which here may be the secret.
  const bool may_be_token =
      path.size() >= min_token_length && path.find_first_of("/.") == std::string::npos;
  if (!text && may_be_token) {
    return fail(text.error().code,
                "the token's file cannot be read; give a file's name, not the token itself");
  }
  if (!text) return fail(text.error());
  const std::string_view token = base::trim(*text);
  const bool is_one_word = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
  if (!is_one_word || token.size() < min_token_length || token.size() > max_token_length) {
    return fail(ErrorCode::invalid_data, fmt::format("{}: a token is one word of {} to {} ASCII "
                                                     "characters; `openssl rand -hex 16` makes one",
                                                     path, min_token_length, max_token_length));
  }
  return std::string(token);
}

}  // namespace mavloom::web
