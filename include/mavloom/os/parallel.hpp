#pragma once

#include <cstddef>
#include <functional>

namespace mavloom::os {

/// How many threads the machine can run at once. It is at least 1.
unsigned core_count();

/// Calls `work` with each index below `count`, on this thread and up to `threads - 1` others.
/// Indexes are begun in rising order. If the system refuses a thread, the others do its share.
/// What `work` throws is thrown here, once all threads have ended.
void for_each_index(std::size_t count, unsigned threads,
                    const std::function<void(std::size_t)>& work);

}  // namespace mavloom::os
