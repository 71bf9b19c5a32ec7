#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "mavloom/node/router_config.hpp"
#include "mavloom/web/live_site.hpp"

namespace mavloom::web {

/// The server that the keys ask for, which answers to this machine's names too. It reads the
/// token's file. Without an address, the server takes a free loopback port.
Result<ServerConfig> server_config_of(const node::WebKeys& keys);

/// A `LiveSite` that follows a router's `Web` keys through its reloads.
///
///     web::ConfiguredSite* site = nullptr;
///     node::ConfiguredRouter router(loop, config, {.around_apply = [&](auto& next, auto& rest) {
///       return site->apply(next.web, rest);
///     }});
///     web::ConfiguredSite page(router.hub());
///     site = &page;
///     if (auto started = router.start(); !started) return report(started.error());
class ConfiguredSite {
 public:
  /// It serves nothing before `apply`. The hub, and the `watch` if there is one, must outlive it.
  explicit ConfiguredSite(node::Hub& hub, node::Watch* watch = nullptr)
      : hub_(hub), watch_(watch) {}

  /// Starts, changes or stops the site, and then calls `apply_rest` if there is one. If either
  /// fails, the old site is served again, with its port and token. Clients are not disturbed if
  /// neither the keys nor the token have changed.
  [[nodiscard]] Result<> apply(const node::WebKeys& keys,
                               const std::function<Result<>()>& apply_rest = {});

  /// Null while nothing is served.
  const LiveSite* site() const { return site_.get(); }

 private:
  Result<> serve(const std::optional<ServerConfig>& config);

  node::Hub& hub_;
  node::Watch* watch_;
  std::optional<ServerConfig> wanted_;
  std::unique_ptr<LiveSite> site_;
};

}  // namespace mavloom::web
