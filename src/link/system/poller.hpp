#pragma once

#include <memory>

#include "link/system/reactor.hpp"

namespace mavloom::link {

/// How the system's loop sleeps. Watches are destroyed before their poller.
class Poller {
 public:
  virtual ~Poller() = default;

  virtual std::unique_ptr<Watch> watch(int descriptor, std::function<void()> on_readable,
                                       std::function<void()> on_writable) = 0;

  /// Serves the descriptors that are ready. With `may_sleep` it first waits for one, or for the
  /// alarm.
  virtual void poll(bool may_sleep) = 0;

  /// Replaces the alarm, which ends one sleep.
  virtual void set_alarm(Instant time) = 0;
};

/// Works wherever Asio does.
std::unique_ptr<Poller> make_asio_poller();

/// Saves a system call at each wake-up. Null where there is no epoll.
std::unique_ptr<Poller> make_epoll_poller();

}  // namespace mavloom::link
