#pragma once

#include <memory>
#include <string>

#include "mavloom/base/result.hpp"
#include "mavloom/web/server.hpp"

namespace mavloom::node {
class Hub;
class Watch;
}  // namespace mavloom::node

namespace mavloom::web {

/// A line that the live page keeps in view at its top.
struct Announcement {
  std::string text;
  std::string url;  ///< A link that follows the text, unless it is empty.
  bool is_warning = false;
};

/// Serves a hub's vehicles and links as docs/web.md describes: the live page, its JSON, and
/// Prometheus metrics.
///
///     const auto site = web::LiveSite::start(hub, {.address = {.port = 8080}});
///     show((*site)->url());
///     loop.run();
///
/// The hub's thread only copies its readings, when a client is waiting and at most ten times a
/// second. All text is made on the server's thread, so a slow client cannot stall routing.
/// Make, use and destroy the site on the hub's thread, within the hub's life.
class LiveSite {
 public:
  /// A `watch` must be of the same hub, and outlive the site. Without one, links are monitored only
  /// while somebody looks. Vehicles are followed all the time. It fails as `Server::start` does.
  static Result<std::unique_ptr<LiveSite>> start(node::Hub& hub, ServerConfig config = {},
                                                 node::Watch* watch = nullptr);

  LiveSite(const LiveSite&) = delete;
  LiveSite& operator=(const LiveSite&) = delete;
  ~LiveSite();

  /// The server tells the bound address and the token.
  const Server& server() const;
  std::string url() const { return server().url(); }

  /// Replaces the last announcement.
  void announce(Announcement announcement);

 private:
  class Responder;
  explicit LiveSite(std::shared_ptr<Responder> responder);

  std::shared_ptr<Responder> responder_;
};

}  // namespace mavloom::web
