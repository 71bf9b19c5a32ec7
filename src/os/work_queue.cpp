#include "mavloom/os/work_queue.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "mavloom/os/signals.hpp"

namespace mavloom::os {

class WorkQueue::State {
 public:
  explicit State(unsigned threads) : max_threads_(threads) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    {
      const std::scoped_lock lock(mutex_);
      is_ending_ = true;
    }
    changed_.notify_all();
    for (std::thread& other : others_) other.join();
  }

  void push(std::function<void()> job) {
    Task task(std::move(job));
    results_.push_back(task.get_future());
    {
      const std::scoped_lock lock(mutex_);
      waiting_.push_back(std::move(task));
    }
    changed_.notify_one();
    if (others_.size() + 1 < std::min<std::size_t>(max_threads_, results_.size())) start_thread();
  }

  std::size_t size() const { return results_.size(); }

  bool is_oldest_done() const {
    return !results_.empty() &&
           results_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  void pop() {
    for (std::unique_lock lock(mutex_); !waiting_.empty() && !is_oldest_done();) run_next(lock);
    std::future<void> oldest = std::move(results_.front());
    results_.pop_front();
    oldest.get();
  }

 private:
  using Task = std::packaged_task<void()>;

  void start_thread() {
    others_.reserve(others_.size() + 1);
    try {
      others_.push_back(start_thread_without_signals([this] { run_until_ending(); }));
    } catch (const std::system_error&) {
      max_threads_ = others_.size() + 1;
    }
  }

  void run_until_ending() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
      if (is_ending_) return;
      run_next(lock);
    }
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task();
    lock.lock();
  }

  // Only the caller's thread uses these.
  std::size_t max_threads_;
  std::vector<std::thread> others_;
  std::deque<std::future<void>> results_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  bool is_ending_ = false;
};

WorkQueue::WorkQueue(unsigned threads) : state_(std::make_unique<State>(threads)) {}
WorkQueue::~WorkQueue() = default;

void WorkQueue::push(std::function<void()> job) { state_->push(std::move(job)); }
std::size_t WorkQueue::size() const { return state_->size(); }
bool WorkQueue::is_oldest_done() const { return state_->is_oldest_done(); }
void WorkQueue::pop() { state_->pop(); }

}  // namespace mavloom::os
