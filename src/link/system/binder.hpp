#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "link/retry.hpp"
#include "link/state_reporter.hpp"
#include "link/system/lookup.hpp"

namespace mavloom::link {

/// Gets a link its socket, waiting if it must for a name to resolve or an interface to come up.
class Binder {
 public:
  /// `bind` returns 0 or an `errno` value, and calls no listener. `on_bound` is called from the
  /// loop, after the link is reported up.
  Binder(Reactor& reactor, const TransportConfig& config, StateReporter& report,
         std::function<int(const SocketAddress&)> bind, std::function<void()> on_bound);

  /// Binds at once where that needs no resolver. Fails for what waiting cannot mend.
  Result<> begin();

 private:
  int bind_any(const Addresses& addresses);
  std::string describe(int error) const;
  void proceed();
  void on_resolved(const Result<Addresses>& addresses);

  Reactor& reactor_;
  TransportConfig config_;
  StateReporter& report_;
  std::function<int(const SocketAddress&)> bind_;
  std::function<void()> on_bound_;
  bool is_bound_ = false;
  bool has_reported_ = false;
  BackOff back_off_{std::chrono::seconds(5)};
  std::unique_ptr<Timer> timer_;
  std::optional<Lookup> lookup_;
};

}  // namespace mavloom::link
