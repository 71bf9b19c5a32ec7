#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace mavloom::os {

/// Calls `work` with each index below `count`, on this thread and up to `threads - 1` others. What
/// it throws is thrown here, once all have ended.
template <class Work>
void for_each_index(std::size_t count, unsigned threads, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto serve = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  // With both policies, a thread that the system refuses is no error.
  while (helpers.size() + 1 < std::min<std::size_t>(threads, count))
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, serve));
  serve();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace mavloom::os
