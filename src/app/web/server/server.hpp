#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "app/web/server/access.hpp"
#include "app/web/server/http.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::app::web {

struct Route {
  Handler handler;
  /// If set, the path is a WebSocket on which the handler's answers are pushed, one each period.
  /// None is asked for until the last has been sent, so a slow client gets fewer and nothing queues
  /// up. A refusal closes the socket.
  std::optional<Duration> push_period;
};

using Routes = std::map<std::string, Route, std::less<>>;

struct ServerLimits {
  std::size_t clients = 64;
  std::uint32_t request_bytes = 16 * 1024;
  Duration request_time = std::chrono::seconds(5);
  /// For a handler to answer, and again for the client to take the answer.
  Duration response_time = std::chrono::seconds(30);
  /// A WebSocket that answers no ping for this long is closed.
  Duration silence = std::chrono::seconds(30);
};

struct ServerConfig {
  ListenAddress address;
  /// Beyond loopback a token is always asked for: if this has none, one is made.
  AccessPolicy access;
  ServerLimits limits;
};

/// A read-only HTTP and WebSocket server on a thread of its own, which sleeps while nobody is
/// connected. Destroying it drops every client and waits for the handler that is running.
class Server {
 public:
  static Result<std::unique_ptr<Server>> start(ServerConfig config, Routes routes);

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// With the port that was bound.
  const ListenAddress& address() const;
  const std::string& token() const;

  /// Where to point a browser. It holds a token that the server made, but not one that it was
  /// given: that one lasts, and must stay out of logs.
  std::string url() const;

  /// Runs `task` on the server's thread. Any thread may call it.
  void post(std::function<void()> task);

 private:
  class Listener;
  explicit Server(std::unique_ptr<Listener> listener);

  std::unique_ptr<Listener> listener_;
};

}  // namespace mavloom::app::web
