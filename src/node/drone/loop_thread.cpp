#include "node/drone/loop_thread.hpp"

#include <future>
#include <memory>

namespace mavloom::node {

LoopThread::LoopThread(EventLoop& loop) : loop_(loop), thread_([&loop] { loop.run(); }) {}

LoopThread::~LoopThread() {
  loop_.stop();
  thread_.join();
}

void LoopThread::call(const std::function<void()>& task) {
  if (is_current()) return task();
  const auto shared = std::make_shared<std::packaged_task<void()>>([&task] { task(); });
  std::future<void> finished = shared->get_future();
  loop_.post([shared] { (*shared)(); });
  finished.get();
}

}  // namespace mavloom::node
