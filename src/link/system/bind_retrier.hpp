#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "link/retry.hpp"
#include "link/state_reporter.hpp"
#include "link/system/name_lookup.hpp"

namespace mavloom::link {

/// Binds a link's socket, and tries again until its name resolves and its interface is up.
class BindRetrier {
 public:
  /// `bind` returns 0 or an `errno` value, and calls no listener. `on_bound` is called from the
  /// loop, after the link is reported up.
  BindRetrier(PollingLoop& loop, const TransportConfig& config, StateReporter& report,
              std::function<int(const os::SocketAddress&)> bind, std::function<void()> on_bound);

  /// Binds at once where that needs no resolver. Fails only if trying again could not help.
  Result<> begin();

 private:
  int bind_any(const Addresses& addresses);
  std::string describe(int error) const;
  void proceed();
  void on_resolved(const Result<Addresses>& addresses);

  PollingLoop& loop_;
  TransportConfig config_;
  StateReporter& report_;
  std::function<int(const os::SocketAddress&)> bind_;
  std::function<void()> on_bound_;
  bool is_bound_ = false;
  bool has_reported_ = false;
  BackOff back_off_{std::chrono::seconds(5)};
  std::unique_ptr<Timer> timer_;
  std::optional<NameLookup> lookup_;
};

}  // namespace mavloom::link
