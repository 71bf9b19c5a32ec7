#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "link/transport.hpp"
#include "mavloom/base/result.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::link {

/// Calls a function once at a deadline. It may be set again or destroyed from that function, and
/// never fires after it is destroyed.
class Timer {
 public:
  virtual ~Timer() = default;

  /// Replaces the deadline. `never` cancels it.
  virtual void set(Instant deadline) = 0;
  virtual Instant deadline() const = 0;
};

/// Ends a registration when it is destroyed.
class Registration {
 public:
  virtual ~Registration() = default;
};

/// The one thread's clock, timers and links. What is built on it runs alike on the system's loop
/// and in virtual time. Timers, transports and registrations are destroyed before their loop.
class Loop {
 public:
  virtual ~Loop() = default;

  virtual Instant now() const = 0;
  virtual WallTime wall_time() const = 0;

  virtual std::unique_ptr<Timer> make_timer(std::function<void()> on_deadline) = 0;

  /// Fails for what waiting cannot mend, such as a port in use or an unreadable log. An absent
  /// device, an offline peer or a name that does not resolve is retried instead. A replay reads
  /// its log with `messages`, which must outlive it.
  virtual Result<std::unique_ptr<Transport>> open(const TransportConfig& config,
                                                  const wire::MessageTable& messages,
                                                  TransportListener& listener) = 0;

  /// Calls `handler` from the loop whenever the process gets the signal.
  virtual std::unique_ptr<Registration> on_signal(int number, std::function<void()> handler) = 0;

  /// Holds `name` against all other programs on this machine, until the result is destroyed or
  /// this program ends. Null if another holds it.
  virtual std::unique_ptr<Registration> reserve(std::string_view name) = 0;

  /// Differs between programs that start in the same instant, and follows a virtual loop's seed.
  virtual std::uint32_t random() = 0;

  /// Runs `task` on the loop's thread, soon. Any thread may call this.
  virtual void post(std::function<void()> task) = 0;

  /// Runs until `stop`, and can then be run again.
  virtual void run() = 0;

  /// Ends the current `run`, or the next if none is under way. Any thread may call this.
  virtual void stop() = 0;
};

std::unique_ptr<Loop> make_system_loop();

}  // namespace mavloom::link
