#include <atomic>
#include <map>
#include <mutex>
#include <random>

#include "link/scheme_table.hpp"
#include "link/signal_handlers.hpp"
#include "link/system/polling_loop.hpp"
#include "link/timer_queue.hpp"
#include "mavloom/os/lock.hpp"
#include "os/datagram_io.hpp"
#include "os/waker.hpp"

namespace mavloom::link {
namespace {

struct NameReservation final : Registration {
  explicit NameReservation(os::MachineLock taken) : lock(std::move(taken)) {}

  os::MachineLock lock;
};

class SystemLoop final : public PollingLoop {
 public:
  explicit SystemLoop(SystemOptions options) : options_(std::move(options)) {}
  ~SystemLoop() override { const std::lock_guard lock(posted_mutex_); }

  Instant now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall_time() const override {
    return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
  }

  std::unique_ptr<Timer> make_timer(std::function<void()> on_deadline) override {
    return timers_.make_timer(std::move(on_deadline));
  }

  Opened open(const TransportConfig& config, const wire::MessageTable& messages,
              TransportListener& listener) override {
    return row_of(config.scheme).open_on_system(*this, {config, messages, listener});
  }

  std::unique_ptr<Registration> on_signal(int number, std::function<void()> handler) override {
    SignalHandlers& handlers = signals_[number];
    if (handlers.empty()) waker_.catch_signal(number);
    return handlers.add(std::move(handler), [this, number] { waker_.release_signal(number); });
  }

  std::unique_ptr<Registration> reserve(std::string_view name) override {
    auto lock = os::MachineLock::try_name(name);
    return lock ? std::make_unique<NameReservation>(std::move(*lock)) : nullptr;
  }

  std::uint32_t random() override { return std::random_device()(); }

  void post(std::function<void()> task) override {
    const std::lock_guard lock(posted_mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() == 1) waker_.wake();
  }

  void run() override {
    while (true) {
      before_sleep_.run();
      if (stopped_.exchange(false)) return;
      poller_->poll(before_sleep_.empty() && set_alarm());
      if (std::exchange(has_posted_, false)) run_posted();
      if (std::min(timers_.next_deadline(), alarm_time_) != never) fire_timers();
    }
  }

  void stop() override {
    // The destructor takes this lock, so the loop outlasts a call from another thread.
    const std::lock_guard lock(posted_mutex_);
    stopped_ = true;
    waker_.wake();
  }

  os::Poller& poller() override { return *poller_; }
  base::DeferredCalls& before_sleep() override { return before_sleep_; }
  const SystemOptions& options() const override { return options_; }
  os::DatagramIo& datagram_io() override {
    if (!datagram_io_) datagram_io_ = os::make_datagram_io(options_.portable);
    return *datagram_io_;
  }

 private:
  /// Returns whether there is time to sleep. An alarm that is earlier than needed is kept, since
  /// moving it for a deadline that every frame postpones would cost a system call for each frame.
  bool set_alarm() {
    const Instant deadline = timers_.next_deadline();
    if (deadline >= alarm_time_) return true;
    if (deadline <= now()) return false;
    alarm_time_ = deadline;
    poller_->set_alarm(deadline);
    return true;
  }

  void fire_timers() {
    const Instant time = now();
    if (time >= alarm_time_) alarm_time_ = never;
    timers_.fire_due(time);
  }

  void run_posted() {
    std::vector<std::function<void()>> tasks;
    {
      const std::lock_guard lock(posted_mutex_);
      tasks.swap(posted_);
    }
    for (const auto& task : tasks) task();
  }

  SystemOptions options_;
  std::unique_ptr<os::Poller> poller_ = os::make_poller(options_.portable);
  std::map<int, SignalHandlers> signals_;
  os::Waker waker_{*poller_, [this] { has_posted_ = true; },
                   [this](int number) { signals_[number].call(); }};
  Instant alarm_time_ = never;
  TimerQueue timers_;
  base::DeferredCalls before_sleep_;
  std::unique_ptr<os::DatagramIo> datagram_io_;
  std::atomic<bool> stopped_ = false;
  bool has_posted_ = false;
  std::mutex posted_mutex_;
  std::vector<std::function<void()>> posted_;
};

}  // namespace

std::unique_ptr<Loop> make_system_loop(SystemOptions options) {
  return std::make_unique<SystemLoop>(std::move(options));
}

std::unique_ptr<Loop> make_system_loop() { return make_system_loop(SystemOptions{}); }

}  // namespace mavloom::link
