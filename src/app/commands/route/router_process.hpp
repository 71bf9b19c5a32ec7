#pragma once

#include <functional>
#include <optional>

#include "app/cli/command.hpp"
#include "app/commands/route/router_page.hpp"
#include "mavloom/node/router_files.hpp"

namespace mavloom::app {

/// What `route` and `mavloom-routerd` share, once their flags are read.
struct RouterProcess {
  /// Reads files and flags, at the start and, on another thread, at each SIGHUP.
  std::function<Result<node::RouterConfig>(node::ConfigReading)> load;
  bool use_syslog = false;
  /// Without it, `load` must refuse a configuration that asks for the page.
  std::optional<PageSupport> pages;

  /// Says whether the configuration is valid. It opens no link.
  Outcome check() const;

  /// Routes until SIGINT or SIGTERM, or, without a page to serve, until every replay has ended.
  Outcome run() const;
};

}  // namespace mavloom::app
