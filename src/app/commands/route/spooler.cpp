#include "app/commands/route/spooler.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "mavloom/os/signals.hpp"

namespace mavloom::app {

struct Spooler::Queue {
  void run() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return is_closed || !writes.empty(); });
      if (is_closed) return;
      const std::function<void()> write = std::move(writes.front().second);
      lock.unlock();
      write();
      lock.lock();
      bytes -= writes.front().first;
      writes.pop_front();
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<std::size_t, std::function<void()>>> writes;
  std::size_t bytes = 0;
  bool is_closed = false;
};

// The thread is detached, since a write that never returns must not keep the program from ending.
Spooler::Spooler() : queue_(std::make_shared<Queue>()) {
  os::start_thread_without_signals([queue = queue_] { queue->run(); }).detach();
}

Spooler::~Spooler() {
  std::unique_lock lock(queue_->mutex);
  queue_->changed.wait_for(lock, std::chrono::seconds(1),
                           [this] { return queue_->writes.empty(); });
  queue_->is_closed = true;
  queue_->changed.notify_all();
}

bool Spooler::add(std::size_t bytes, std::function<void()> write) {
  const std::lock_guard lock(queue_->mutex);
  if (queue_->bytes >= max_bytes) return false;
  queue_->bytes += bytes;
  queue_->writes.emplace_back(bytes, std::move(write));
  queue_->changed.notify_all();
  return true;
}

}  // namespace mavloom::app
