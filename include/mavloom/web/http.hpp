#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mavloom::web {

enum class HttpStatus : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  conflict = 409,
  too_large = 413,
  upgrade_required = 426,
  headers_too_large = 431,
  unavailable = 503,
};

/// The path and query of a GET or HEAD request, with their percent escapes decoded.
struct Request {
  std::string path;
  std::map<std::string, std::string, std::less<>> query;

  std::optional<std::string_view> parameter(std::string_view name) const;
};

/// Reads a target such as `/api/snapshot?link=2`. The result is empty if it is malformed.
std::optional<Request> parse_target(std::string_view target);

struct Response {
  HttpStatus status = HttpStatus::ok;
  std::string content_type;
  std::string body;
};

Response json_response(std::string json);
Response html_response(std::string_view html);

/// Makes a response of one line of plain text that says what was wrong.
Response refusal(HttpStatus status, std::string reason);

/// Answers one request. Call it once, now or later, on the server's thread: `Server::post` leads
/// there. It does nothing once the client has gone.
using Reply = std::function<void(Response)>;

/// A handler runs on the server's thread, where all other clients wait for it. It must not throw.
using Handler = std::function<void(const Request&, Reply)>;

}  // namespace mavloom::web
