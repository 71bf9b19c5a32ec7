#include "mavloom/web/http.hpp"

#include <charconv>

#include "mavloom/base/text.hpp"

namespace mavloom::web {
namespace {

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      plain += text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned byte = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    if (end - digits.data() != 2) return std::nullopt;
    plain += static_cast<char>(byte);
    at += 2;
  }
  return plain;
}

// In a query, and only there, a plus stands for a space.
std::optional<std::string> query_decoded(std::string_view text) {
  std::string spaced(text);
  for (char& character : spaced) {
    if (character == '+') character = ' ';
  }
  return percent_decoded(spaced);
}

}  // namespace

std::optional<std::string_view> Request::parameter(std::string_view name) const {
  const auto found = query.find(name);
  if (found == query.end()) return std::nullopt;
  return found->second;
}

std::optional<Request> parse_target(std::string_view target) {
  const std::size_t mark = target.find('?');
  const auto path = percent_decoded(target.substr(0, mark));
  if (!path || !path->starts_with('/')) return std::nullopt;

  Request request{.path = *path};
  if (mark == std::string_view::npos) return request;
  for (const std::string_view pair : base::split(target.substr(mark + 1), '&')) {
    const std::size_t equals = pair.find('=');
    const auto name = query_decoded(pair.substr(0, equals));
    const auto value =
        query_decoded(equals == std::string_view::npos ? "" : pair.substr(equals + 1));
    if (!name || !value) return std::nullopt;
    if (!name->empty()) request.query[*name] = *value;
  }
  return request;
}

Response json_response(std::string json) {
  return {HttpStatus::ok, "application/json", std::move(json)};
}

Response html_response(std::string_view html) {
  return {HttpStatus::ok, "text/html; charset=utf-8", std::string(html)};
}

Response refusal(HttpStatus status, std::string reason) {
  return {status, "text/plain; charset=utf-8", std::move(reason) + "\n"};
}

}  // namespace mavloom::web
