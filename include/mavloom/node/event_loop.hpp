#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "mavloom/base/time.hpp"
#include "mavloom/node/subscription.hpp"

namespace mavloom::node {

/// The clock, timers and links of one thread. It must outlive all that is built on it, and only
/// `post` and `stop` may be called from another thread.
///
/// Callbacks should not throw. If one does, the exception leaves `run`, and all that is built on
/// the loop may then only be destroyed.
class EventLoop {
 public:
  /// Makes a loop with real time and real links.
  EventLoop();

  /// Makes a loop in which time jumps from deadline to deadline, and the same seed gives the same
  /// run. Links are in memory: a listener and a connector meet by port, and two opens of a device
  /// are the ends of one wire.
  static EventLoop simulated(std::uint64_t seed = 1);

  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop();

  Instant now() const;
  WallTime wall_time() const;

  /// These run the loop until `stop` is called or, for `run_for`, the time has passed. Neither may
  /// be called from a callback.
  void run();
  void run_for(Duration duration);

  /// True inside a callback.
  bool is_running() const;

  /// Ends the current run, or the next if none is under way.
  void stop();

  /// Runs `task` on the loop's thread, soon.
  void post(std::function<void()> task);

  /// Calls `task` once, after `delay`.
  Subscription after(Duration delay, std::function<void()> task);

  /// Calls `task` at once and then each `period`, which is above zero. It does not drift, and calls
  /// that were missed are not made up.
  Subscription every(Duration period, std::function<void()> task);

  /// Calls `handler` from the loop whenever the process gets the signal.
  Subscription on_signal(int number, std::function<void()> handler);

 private:
  friend struct Internals;
  struct Parts;
  explicit EventLoop(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace mavloom::node
