#include "mavloom/node/event_loop.hpp"

#include <atomic>

#include "link/virtual_loop.hpp"
#include "node/internals.hpp"

namespace mavloom::node {
namespace {

template <class Owned>
Subscription subscription_owning(std::shared_ptr<Owned> owned) {
  return Subscription([owned = std::move(owned)]() mutable { owned.reset(); });
}

}  // namespace

struct EventLoop::Parts {
  explicit Parts(std::unique_ptr<link::Loop> given) : driver(std::move(given)) {}

  std::unique_ptr<link::Loop> driver;
  bool is_running = false;
  std::atomic<std::uint64_t> stops = 0;
  std::uint64_t used_stops = 0;
};

link::Loop& Internals::driver(EventLoop& loop) { return *loop.parts_->driver; }
std::uint64_t Internals::stops(const EventLoop& loop) { return loop.parts_->stops; }
std::uint64_t Internals::used_stops(const EventLoop& loop) { return loop.parts_->used_stops; }

EventLoop::EventLoop() : EventLoop(std::make_unique<Parts>(link::make_system_loop())) {}
EventLoop::EventLoop(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
EventLoop::~EventLoop() = default;

EventLoop EventLoop::simulated(std::uint64_t seed) {
  return EventLoop(std::make_unique<Parts>(std::make_unique<link::VirtualLoop>(seed)));
}

Instant EventLoop::now() const { return parts_->driver->now(); }
WallTime EventLoop::wall_time() const { return parts_->driver->wall_time(); }
bool EventLoop::is_running() const { return parts_->is_running; }
void EventLoop::post(std::function<void()> task) { parts_->driver->post(std::move(task)); }

void EventLoop::stop() {
  ++parts_->stops;
  parts_->driver->stop();
}

void EventLoop::run() {
  const Subscription leave([this] {
    parts_->is_running = false;
    parts_->used_stops = parts_->stops;
  });
  parts_->is_running = true;
  parts_->driver->run();
}

void EventLoop::run_for(Duration duration) {
  const Subscription end = after(duration, [this] { parts_->driver->stop(); });
  run();
}

Subscription EventLoop::after(Duration delay, std::function<void()> task) {
  const std::shared_ptr<link::Timer> timer = parts_->driver->make_timer(std::move(task));
  timer->set(later(now(), delay));
  return subscription_owning(timer);
}

Subscription EventLoop::every(Duration period, std::function<void()> task) {
  struct Repetition {
    std::unique_ptr<link::Timer> timer;
    Instant due;
  };
  period = std::max(period, Duration(1));
  const auto repetition = std::make_shared<Repetition>(Repetition{.due = now()});
  repetition->timer =
      parts_->driver->make_timer([this, period, &state = *repetition, task = std::move(task)] {
        state.due = later(state.due + period * ((now() - state.due) / period), period);
        state.timer->set(state.due);
        task();
      });
  repetition->timer->set(repetition->due);
  return subscription_owning(repetition);
}

Subscription EventLoop::on_signal(int number, std::function<void()> handler) {
  return subscription_owning<link::Registration>(
      parts_->driver->on_signal(number, std::move(handler)));
}

}  // namespace mavloom::node
