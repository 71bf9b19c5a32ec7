#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace mavloom::os {

/// How many threads the machine can run at once. It is at least 1.
unsigned core_count();

/// Calls `work` with each index below `count`, on this thread and up to `threads - 1` others.
/// Indexes are begun in rising order. If the system refuses a thread, the others do its share.
/// What `work` throws is thrown here, once all threads have ended.
void for_each_index(std::size_t count, unsigned threads,
                    const std::function<void(std::size_t)>& work);

/// A text that is still being computed. `get` waits for it, and may be called many times.
struct PendingText {
  std::function<std::string()> get;
};

/// Runs `work` on another thread if `threads` is above 1 and the system grants one. Otherwise the
/// first `get` runs it. The last copy of the result waits for a thread that was started.
PendingText compute_aside(unsigned threads, const std::function<std::string()>& work);

}  // namespace mavloom::os
