#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "link/loop.hpp"

namespace mavloom::link {

/// What the system's loop can be made to do otherwise, chiefly for tests.
struct SystemOptions {
  /// Gives a name's numeric addresses, on a thread of its own that may outlive the loop. Empty
  /// means the system's resolver.
  std::function<Result<std::vector<std::string>>(const std::string& name)> resolve;
  /// Wait with Asio, and make one system call a datagram, as on systems other than Linux.
  bool portable = false;

  /// For each of a name's addresses.
  Duration connect_timeout = std::chrono::seconds(5);
  /// Long enough to hear two heartbeats.
  Duration time_per_baud = std::chrono::milliseconds(2500);
  /// A stream whose queue has waited this long takes little more until it catches up.
  Duration max_lag = std::chrono::seconds(5);
  /// How long a UDP destination's name is trusted.
  Duration name_lifetime = std::chrono::seconds(60);
};

std::unique_ptr<Loop> make_system_loop(SystemOptions options);

}  // namespace mavloom::link
