#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "link/loop.hpp"

namespace mavloom::link {

/// A loop's timers in order of deadline, and among equals in the order in which they were set.
class TimerQueue {
 public:
  /// Setting it allocates only the first time.
  std::unique_ptr<Timer> make_timer(std::function<void()> on_deadline);

  Instant next_deadline() const { return due_.empty() ? never : due_.begin()->first.deadline; }

  /// Fires the earliest timer. There must be one.
  void fire_next();

  /// Fires the timers that are due. One that is set meanwhile waits for the next call.
  void fire_due(Instant now);

 private:
  class Entry;
  struct Slot {
    Instant deadline;
    std::uint64_t order;
    friend auto operator<=>(const Slot&, const Slot&) = default;
  };
  using Entries = std::map<Slot, Entry*>;

  Entries due_;
  std::uint64_t next_order_ = 0;
};

}  // namespace mavloom::link
