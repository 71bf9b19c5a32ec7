#include "mavloom/os/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace mavloom::os {

unsigned core_count() { return std::max(std::thread::hardware_concurrency(), 1U); }

// Given both policies, `std::async` does without a thread that the system refuses, as it does under
// a limit on memory or processes. Asio's `thread_pool` hangs in its constructor then.
void for_each_index(std::size_t count, unsigned threads,
                    const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_indexes = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(threads, count))
    others.push_back(std::async(std::launch::async | std::launch::deferred, take_indexes));
  take_indexes();
  for (std::future<void>& other : others) other.get();
}

PendingText compute_aside(unsigned threads, const std::function<std::string()>& work) {
  const std::launch policy =
      threads > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
  return {[text = std::async(policy, work).share()] { return text.get(); }};
}

}  // namespace mavloom::os
