#include "mavloom/os/work_queue.hpp"

#include <deque>
#include <utility>

namespace mavloom::os {

class WorkQueue::State {
 public:
  std::deque<std::function<void()>> waiting;
};

WorkQueue::WorkQueue(unsigned /*threads*/) : state_(std::make_unique<State>()) {}
WorkQueue::~WorkQueue() = default;

void WorkQueue::push(std::function<void()> job) { state_->waiting.push_back(std::move(job)); }
std::size_t WorkQueue::size() const { return state_->waiting.size(); }
bool WorkQueue::is_oldest_done() const { return false; }

void WorkQueue::pop() {
  const std::function<void()> job = std::move(state_->waiting.front());
  state_->waiting.pop_front();
  job();
}

}  // namespace mavloom::os
