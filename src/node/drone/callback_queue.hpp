#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "mavloom/node/loop_thread.hpp"

namespace mavloom::node {

/// Makes a program's callbacks in order. With a thread of its own, one that is slow or waits for a
/// lock cannot hold up the link. Without one, each is made at once.
class CallbackQueue {
 public:
  static constexpr std::size_t max_waiting = 4096;

  void start_thread() { thread_.emplace(loop_.emplace()); }

  /// Waits for the callback that is running. Later ones are dropped.
  void close();

  void post(std::function<void()> callback);
  std::uint64_t dropped() const { return dropped_; }

 private:
  std::atomic<bool> is_closed_ = false;
  std::atomic<std::size_t> waiting_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::optional<EventLoop> loop_;
  std::optional<LoopThread> thread_;
};

}  // namespace mavloom::node
