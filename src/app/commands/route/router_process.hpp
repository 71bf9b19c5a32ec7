#pragma once

#include <functional>

#include "app/cli/command.hpp"
#include "app/cli/web_option.hpp"
#include "mavloom/node/router_config.hpp"

namespace mavloom::app {

/// What `route` and `mavloom-routerd` share, once their flags are read.
struct RouterProcess {
  /// Reads files and flags, at the start and, on another thread, at each SIGHUP.
  std::function<Result<node::RouterConfig>(bool is_reload)> load;
  bool use_syslog = false;
  WebOption web;

  /// Says whether the configuration is valid. It opens no link.
  Outcome check() const;

  /// Routes until SIGINT or SIGTERM, or, without a page to serve, until every replay has ended.
  Outcome run() const;
};

/// Adds a file to `document`. A reload refuses an empty one, which is probably being written.
Result<> read_config_file(base::IniDocument& document, const std::string& path, bool is_reload);

}  // namespace mavloom::app
