#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace mavloom::os {

/// Runs jobs on several threads, while one thread adds them and takes their results in order.
/// The other threads start only once jobs pile up, and never handle a signal. If the system refuses
/// a thread, the others do its share.
class WorkQueue {
 public:
  /// `threads` includes the caller's.
  explicit WorkQueue(unsigned threads);
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  /// Waits for the jobs that are running, and drops those that have not begun.
  ~WorkQueue();

  void push(std::function<void()> job);

  /// How many jobs were pushed and not yet popped.
  std::size_t size() const;

  /// Tells whether there is a job, and `pop` would return at once.
  bool is_oldest_done() const;

  /// Waits for the oldest job, and runs waiting jobs meanwhile. It throws what that job threw. The
  /// queue must not be empty.
  void pop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mavloom::os
