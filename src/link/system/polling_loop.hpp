#pragma once

#include <functional>
#include <memory>

#include "base/deferred_call.hpp"
#include "link/open_request.hpp"
#include "link/system_loop.hpp"
#include "os/datagram_io.hpp"
#include "os/poller.hpp"

namespace mavloom::link {

/// The system's loop, with what its transports need beyond a `Loop`.
class PollingLoop : public Loop {
 public:
  virtual os::Poller& poller() = 0;

  /// These calls are made at the end of each turn.
  virtual base::DeferredCalls& before_sleep() = 0;

  virtual os::DatagramIo& datagram_io() = 0;
  virtual const SystemOptions& options() const = 0;
};

Opened open_udp(PollingLoop& loop, const OpenRequest& request);
Opened open_tcp_in(PollingLoop& loop, const OpenRequest& request);
Opened open_tcp_out(PollingLoop& loop, const OpenRequest& request);
Opened open_serial(PollingLoop& loop, const OpenRequest& request);

/// Makes a transport whose `begin` can fail.
template <class T>
Opened begin_transport(PollingLoop& loop, const OpenRequest& request) {
  auto transport = std::make_unique<T>(loop, request.config, request.listener);
  if (const Result<> begun = transport->begin(); !begun) return fail(begun.error());
  return transport;
}

}  // namespace mavloom::link
