#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "link/system/polling_loop.hpp"
#include "os/socket_address.hpp"

namespace mavloom::link {

/// It is never empty. IPv4 comes first, since most MAVLink programs listen only there.
using Addresses = std::vector<os::SocketAddress>;

/// The addresses of a host that needs no resolver: a number, or `localhost`.
std::optional<Addresses> known_addresses(const TransportConfig& config);

/// Resolves a name on a thread of its own. Nothing waits for that thread, not even the destructor.
class NameLookup {
 public:
  /// `on_done` is called from the loop, unless this is destroyed first. It may destroy this.
  NameLookup(PollingLoop& loop, const TransportConfig& config,
             std::function<void(Result<Addresses>)> on_done);
  NameLookup(const NameLookup&) = delete;
  NameLookup& operator=(const NameLookup&) = delete;
  ~NameLookup();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace mavloom::link
