#pragma once

#include <functional>
#include <memory>
#include <string>

#include "app/web/hub_reading.hpp"
#include "app/web/server/server.hpp"

namespace mavloom::node {
class Hub;
class Watch;
}  // namespace mavloom::node

namespace mavloom::app {

/// A hub's links on the web, as docs/web.md describes. The hub's thread only copies its readings,
/// when a client is waiting and at a bounded rate; all text is made on the server's thread.
/// Make and destroy it on the hub's thread, within the hub's life.
class LiveSite {
 public:
  using Serve = std::function<Result<std::unique_ptr<web::Server>>(web::Routes)>;

  static Result<std::unique_ptr<LiveSite>> start(node::Hub& hub, node::Watch* watch,
                                                 const Serve& serve);

  LiveSite(const LiveSite&) = delete;
  LiveSite& operator=(const LiveSite&) = delete;
  ~LiveSite();

  std::string url() const;
  void announce(Announcement announcement);

 private:
  class Parts;
  explicit LiveSite(std::shared_ptr<Parts> parts);

  std::shared_ptr<Parts> parts_;
};

}  // namespace mavloom::app
