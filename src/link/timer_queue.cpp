#include "link/timer_queue.hpp"

#include <utility>

namespace mavloom::link {

class TimerQueue::Entry final : public Timer {
 public:
  Entry(TimerQueue& timers, std::function<void()> on_deadline)
      : timers_(timers),
        on_deadline_(std::make_shared<std::function<void()>>(std::move(on_deadline))) {}
  ~Entry() override { cancel(); }

  void set(Instant deadline) override {
    if (deadline == deadline_) return;
    cancel();
    if (deadline == never) return;
    deadline_ = deadline;
    const Slot slot{deadline, timers_.next_order_++};
    if (spare_) {
      spare_.key() = slot;
      place_ = timers_.due_.insert(std::move(spare_)).position;
    } else {
      place_ = timers_.due_.emplace(slot, this).first;
    }
  }

  Instant deadline() const override { return deadline_; }

  void fire() {
    cancel();
    const auto on_deadline = on_deadline_;  // It may destroy this timer.
    (*on_deadline)();
  }

 private:
  void cancel() {
    if (std::exchange(deadline_, never) != never) spare_ = timers_.due_.extract(place_);
  }

  TimerQueue& timers_;
  std::shared_ptr<std::function<void()>> on_deadline_;
  Instant deadline_ = never;
  Entries::iterator place_;
  Entries::node_type spare_;
};

std::unique_ptr<Timer> TimerQueue::make_timer(std::function<void()> on_deadline) {
  return std::make_unique<Entry>(*this, std::move(on_deadline));
}

void TimerQueue::fire_next() { due_.begin()->second->fire(); }

void TimerQueue::fire_due(Instant now) {
  const std::uint64_t first_new = next_order_;
  for (auto next = due_.begin(); next != due_.end() && next->first.deadline <= now;) {
    if (next->first.order >= first_new) {
      ++next;
      continue;
    }
    next->second->fire();
    next = due_.begin();
  }
}

}  // namespace mavloom::link
