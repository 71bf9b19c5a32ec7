#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "mavloom/node/event_loop.hpp"

namespace mavloom::node {

/// Runs a loop, which must outlive it, on a thread of its own.
class LoopThread {
 public:
  explicit LoopThread(EventLoop& loop);
  LoopThread(const LoopThread&) = delete;
  LoopThread& operator=(const LoopThread&) = delete;
  ~LoopThread();

  bool is_current() const { return std::this_thread::get_id() == thread_.get_id(); }

  /// Runs `task` on the thread, and waits for it. What it throws is thrown here.
  void call(const std::function<void()>& task);

  /// As `call`, for a task that runs the loop itself. Such tasks take turns.
  void call_between_runs(const std::function<void()>& task);

 private:
  void run();

  EventLoop& loop_;
  std::mutex turn_;
  std::function<void()> next_task_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace mavloom::node
