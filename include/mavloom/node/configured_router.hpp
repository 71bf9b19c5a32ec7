#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mavloom/node/hub.hpp"
#include "mavloom/node/router_config.hpp"

namespace mavloom::node {

/// Each may be empty. They are called on the loop's thread, where waiting would stall routing.
struct RouterHandlers {
  /// Gets what the configuration's `verbosity` lets through.
  std::function<void(Verbosity, const std::string&)> on_message;
  /// Gets the counters each second, if `report_statistics` is set. An error ends the reports until
  /// the configuration is next applied.
  std::function<Result<>(const HubStatistics&)> on_statistics;
  /// Lets the program follow its own part of each configuration, as `web::ConfiguredSite` does. It
  /// must call `apply_rest` unless its part fails, undo its part if that fails, and return the
  /// failure.
  std::function<Result<>(const RouterConfig&, const std::function<Result<>()>& apply_rest)>
      around_apply;
};

/// A `Hub` that follows a `RouterConfig`: its links, its recording and the flight stack's log. Its
/// loop must outlive it.
///
///     ConfiguredRouter router(loop, config);
///     if (auto started = router.start(); !started) return report(started.error());
///     loop.run();
class ConfiguredRouter {
 public:
  using ReadConfig = std::function<Result<RouterConfig>()>;

  /// It opens nothing before `start`.
  ConfiguredRouter(EventLoop& loop, RouterConfig config, RouterHandlers handlers = {});
  ConfiguredRouter(const ConfiguredRouter&) = delete;
  ConfiguredRouter& operator=(const ConfiguredRouter&) = delete;
  /// Waits for a reload's `read` to return, and discards what it gives.
  ~ConfiguredRouter();

  Hub& hub();

  /// Opens the links. As in mavlink-routerd, a `Log` folder that cannot be written gives only a
  /// message.
  [[nodiscard]] Result<> start();

  /// Changes to another configuration, as `Hub::configure` does. If it fails, the old one stays. A
  /// change of dialect is refused.
  [[nodiscard]] Result<> apply(const RouterConfig& config);

  /// Calls `read` on another thread, since the files may be on a slow disk, and applies what it
  /// gives. `on_message` tells how that went. Calls during a reload make one more follow it.
  void reload(ReadConfig read);

  /// If there are replays, stops the loop when all have ended and the outputs have taken their end.
  void stop_after_replays();

 private:
  class Parts;

  std::shared_ptr<Parts> parts_;
};

}  // namespace mavloom::node
