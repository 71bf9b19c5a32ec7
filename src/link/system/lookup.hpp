#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "link/system/reactor.hpp"
#include "link/system/socket.hpp"

namespace mavloom::link {

/// Never empty. IPv4 comes first, since most MAVLink programs listen only there.
using Addresses = std::vector<SocketAddress>;

/// The addresses of a host that needs no resolver: a number, or `localhost`.
std::optional<Addresses> known_addresses(const TransportConfig& config);

/// Resolves a name on a thread of its own, for which nobody ever waits.
class Lookup {
 public:
  /// `on_done` is called from the loop, unless this is destroyed first. It may destroy this.
  Lookup(Reactor& reactor, const TransportConfig& config,
         std::function<void(Result<Addresses>)> on_done);
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace mavloom::link
