#pragma once

#include <functional>
#include <string>

#include "app/cli/command.hpp"
#include "mavloom/node/router_files.hpp"

namespace mavloom::app {

/// What `route` and `mavloom-routerd` share, once their flags are read.
struct RouterProcess {
  /// Reads files and flags, at the start and, on another thread, at each SIGHUP.
  std::function<Result<node::RouterConfig>(node::ConfigReading)> load;
  bool use_syslog = false;
  /// How a dialect is given to this command, for the doctor's advice.
  std::string dialect_option;

  /// Says whether the configuration is valid. It opens no link.
  Outcome check() const;

  /// Routes until SIGINT or SIGTERM, or, without a page to serve, until every replay has ended.
  Outcome run() const;
};

}  // namespace mavloom::app
