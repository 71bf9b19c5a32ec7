#pragma once

#include <functional>
#include <memory>

#include "mavloom/base/time.hpp"
#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

/// Waits until one socket or port is ready, and is destroyed before that is closed. Each `await`
/// brings one call, in a later `poll`, also for an error or a hang-up. That call may destroy the
/// watch.
class ReadinessWatch {
 public:
  virtual ~ReadinessWatch() = default;

  virtual void await_readable() = 0;
  virtual void await_writable() = 0;
};

/// Lets one thread sleep until a socket or port is ready, or until a time. Watches are destroyed
/// before their poller.
class Poller {
 public:
  virtual ~Poller() = default;

  virtual std::unique_ptr<ReadinessWatch> watch(NativeHandle descriptor,
                                                std::function<void()> on_readable,
                                                std::function<void()> on_writable) = 0;

  /// Calls the watches that are ready. With `may_sleep` it first waits for one, or for the alarm.
  virtual void poll(bool may_sleep) = 0;

  /// Replaces the alarm, which ends one sleep.
  virtual void set_alarm(Instant time) = 0;
};

/// The fastest poller that this system has or, with `portable`, the one that every system has.
std::unique_ptr<Poller> make_poller(bool portable);

}  // namespace mavloom::os
