#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "mavloom/base/time.hpp"
#include "mavloom/web/access.hpp"
#include "mavloom/web/http.hpp"

namespace mavloom::web {

struct Route {
  Handler handler;
  /// If set, the path is a WebSocket on which the handler's answers are pushed, one each period.
  /// The handler is not called again until its last answer has been sent, so a slow client gets
  /// fewer answers and nothing queues up. A refusal closes the socket.
  std::optional<Duration> push_period;
};

/// Routes by their exact path, such as "/metrics".
using Routes = std::map<std::string, Route, std::less<>>;

struct ServerLimits {
  std::size_t clients = 64;
  std::uint32_t request_bytes = 16 * 1024;
  Duration request_time = std::chrono::seconds(5);
  /// A handler has this long to answer, and the client as long again to take the answer.
  Duration response_time = std::chrono::seconds(30);
  /// A WebSocket that answers no ping for this long is closed.
  Duration silence = std::chrono::seconds(30);
};

struct ServerConfig {
  ListenAddress address;
  /// A server that listens beyond loopback always asks for a token. If this has none, it makes one.
  AccessPolicy access;
  ServerLimits limits;
};

/// A read-only HTTP and WebSocket server on a thread of its own, which sleeps while nobody is
/// connected. Destroying it drops every client and waits for the handler that is running.
class Server {
 public:
  /// Clients can connect as soon as it returns. It fails if the address cannot be bound.
  static Result<std::unique_ptr<Server>> start(ServerConfig config, Routes routes);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// The address holds the port that was bound.
  const ListenAddress& address() const;
  /// The token is empty if the server asks for none.
  const std::string& token() const;

  /// The address for a browser. It includes a token that the server made. It leaves out one that
  /// the server was given, since that one outlasts the server and must stay out of logs.
  std::string url() const;

  /// Runs `task` on the server's thread. Any thread may call it.
  void post(std::function<void()> task);

 private:
  class Listener;
  explicit Server(std::unique_ptr<Listener> listener);

  std::unique_ptr<Listener> listener_;
};

}  // namespace mavloom::web
