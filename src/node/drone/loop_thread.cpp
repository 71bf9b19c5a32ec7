#include "mavloom/node/loop_thread.hpp"

#include <future>
#include <memory>
#include <utility>

namespace mavloom::node {

LoopThread::LoopThread(EventLoop& loop) : loop_(loop), thread_([this] { run(); }) {}

LoopThread::~LoopThread() {
  loop_.post([this] {
    is_ending_ = true;
    loop_.stop();
  });
  thread_.join();
}

void LoopThread::run() {
  while (!is_ending_) {
    loop_.run();
    if (next_task_) std::exchange(next_task_, {})();
  }
}

void LoopThread::call_between_runs(const std::function<void()>& task) {
  const std::scoped_lock turn(turn_);
  const auto shared = std::make_shared<std::packaged_task<void()>>([&task] { task(); });
  std::future<void> finished = shared->get_future();
  loop_.post([this, shared] {
    next_task_ = [shared] { (*shared)(); };
    loop_.stop();
  });
  finished.get();
}

void LoopThread::call(const std::function<void()>& task) {
  if (is_current()) return task();
  const auto shared = std::make_shared<std::packaged_task<void()>>([&task] { task(); });
  std::future<void> finished = shared->get_future();
  loop_.post([shared] { (*shared)(); });
  finished.get();
}

}  // namespace mavloom::node
