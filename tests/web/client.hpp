#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "mavloom/os/file.hpp"

namespace mavloom::test {

struct HttpAnswer {
  int status = 0;  ///< 0 if the server hung up without one.
  std::string head;
  std::string body;
};

struct SocketMessage {
  enum Kind { text = 1, close = 8, ping = 9 };

  int kind = 0;
  std::string payload;
};

/// A connection to a port on loopback, below HTTP so that it can misbehave. A wait gives up with an
/// exception after a minute.
class WebClient {
 public:
  explicit WebClient(std::uint16_t port);

  void send(std::string_view bytes) const;

  /// Reads until the server hangs up.
  HttpAnswer answer();

  /// Asks for a WebSocket, and returns the status of the answer. `headers` end in CRLF.
  int upgrade(std::string_view target, std::string_view headers = "");
  SocketMessage next_message();
  void send_message(std::string_view short_text) const;

 private:
  bool read_some();
  std::string take(std::size_t count);
  HttpAnswer read_head();

  os::Descriptor socket_;
  std::string unread_;
};

HttpAnswer http_get(std::uint16_t port, std::string_view target, std::string_view headers = "");

}  // namespace mavloom::test
