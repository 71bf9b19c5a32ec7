#pragma once

#include <functional>
#include <memory>

#include "link/system/chore.hpp"
#include "link/system_loop.hpp"

namespace mavloom::link {

class DatagramIo;

/// Waits on one descriptor, and is destroyed before that is closed. Each `await` brings one call,
/// in a later turn of the loop, also for an error or a hang-up. That call may destroy the watch.
class Watch {
 public:
  virtual ~Watch() = default;

  virtual void await_readable() = 0;
  virtual void await_writable() = 0;
};

/// The system's loop as its transports see it.
class Reactor : public Loop {
 public:
  virtual std::unique_ptr<Watch> watch(int descriptor, std::function<void()> on_readable,
                                       std::function<void()> on_writable) = 0;

  /// Run at the end of each turn.
  virtual Chores& before_sleep() = 0;

  virtual DatagramIo& datagram_io() = 0;
  virtual const SystemOptions& options() const = 0;
};

using Opened = Result<std::unique_ptr<Transport>>;

Opened open_udp(Reactor& reactor, const TransportConfig& config, TransportListener& listener);
Opened open_tcp_in(Reactor& reactor, const TransportConfig& config, TransportListener& listener);
Opened open_tcp_out(Reactor& reactor, const TransportConfig& config, TransportListener& listener);
Opened open_serial(Reactor& reactor, const TransportConfig& config, TransportListener& listener);

/// Makes a transport whose `begin` can fail.
template <class T>
Opened begin_transport(Reactor& reactor, const TransportConfig& config,
                       TransportListener& listener) {
  auto transport = std::make_unique<T>(reactor, config, listener);
  if (const Result<> begun = transport->begin(); !begun) return fail(begun.error());
  return transport;
}

}  // namespace mavloom::link
