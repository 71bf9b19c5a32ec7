#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mavloom::app::web {

enum class Status : unsigned {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  too_large = 413,
  upgrade_required = 426,
  headers_too_large = 431,
  unavailable = 503,
};

/// What a GET asks for, with its escapes undone.
struct Request {
  std::string path;
  std::map<std::string, std::string, std::less<>> query;

  std::optional<std::string_view> parameter(std::string_view name) const;
};

/// Reads a target such as `/api/snapshot?link=2`. Empty if it is malformed.
std::optional<Request> parse_target(std::string_view target);

struct Response {
  Status status = Status::ok;
  std::string content_type;
  std::string body;
};

Response json_response(std::string json);
Response html_response(std::string_view html);

/// A line of plain text that says what was wrong.
Response refusal(Status status, std::string reason);

/// Answers one request, now or later, on the server's thread. It does nothing once the client has
/// gone.
using Reply = std::function<void(Response)>;

/// Runs on the server's thread.
using Handler = std::function<void(const Request&, Reply)>;

}  // namespace mavloom::app::web
