#include <atomic>
#include <mutex>
#include <random>

#include "link/agenda.hpp"
#include "link/replay/replay.hpp"
#include "link/system/datagram_io.hpp"
#include "link/system/doorbell.hpp"
#include "link/system/name_reservation.hpp"

namespace mavloom::link {
namespace {

std::unique_ptr<Poller> make_poller(bool portable) {
  std::unique_ptr<Poller> poller = portable ? nullptr : make_epoll_poller();
  return poller ? std::move(poller) : make_asio_poller();
}

class SystemLoop final : public Reactor {
 public:
  explicit SystemLoop(SystemOptions options) : options_(std::move(options)) {}
  ~SystemLoop() override { const std::lock_guard lock(posted_mutex_); }

  Instant now() const override { return std::chrono::steady_clock::now(); }
  WallTime wall_time() const override {
    return std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
  }

  std::unique_ptr<Timer> make_timer(std::function<void()> on_deadline) override {
    return agenda_.make_timer(std::move(on_deadline));
  }

  Opened open(const TransportConfig& config, const wire::MessageTable& messages,
              TransportListener& listener) override {
    switch (config.scheme) {
      case Scheme::file:
        return open_replay(*this, config, messages, listener);
      case Scheme::serial:
        return open_serial(*this, config, listener);
      case Scheme::tcp_in:
        return open_tcp_in(*this, config, listener);
      case Scheme::tcp_out:
        return open_tcp_out(*this, config, listener);
      default:
        return open_udp(*this, config, listener);
    }
  }

  std::unique_ptr<Registration> on_signal(int number, std::function<void()> handler) override {
    return doorbell_.on_signal(number, std::move(handler));
  }

  std::unique_ptr<Registration> reserve(std::string_view name) override {
    return reserve_on_this_machine(name);
  }

  std::uint32_t random() override { return std::random_device()(); }

  void post(std::function<void()> task) override {
    const std::lock_guard lock(posted_mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() == 1) doorbell_.ring();
  }

  void run() override {
    while (true) {
      before_sleep_.run();
      if (stopped_.exchange(false)) return;
      poller_->poll(before_sleep_.empty() && set_alarm());
      if (std::exchange(has_posted_, false)) run_posted();
      if (std::min(agenda_.next_deadline(), alarm_time_) != never) fire_timers();
    }
  }

  void stop() override {
    // Under the lock, so that the loop cannot be destroyed while another thread is still here.
    const std::lock_guard lock(posted_mutex_);
    stopped_ = true;
    doorbell_.ring();
  }

  std::unique_ptr<Watch> watch(int descriptor, std::function<void()> on_readable,
                               std::function<void()> on_writable) override {
    return poller_->watch(descriptor, std::move(on_readable), std::move(on_writable));
  }

  Chores& before_sleep() override { return before_sleep_; }
  const SystemOptions& options() const override { return options_; }
  DatagramIo& datagram_io() override {
    if (!datagram_io_) datagram_io_ = make_datagram_io(options_.portable);
    return *datagram_io_;
  }

 private:
  /// Returns whether there is time to sleep. An alarm that is too early is left: a deadline that
  /// each frame puts off must not cost each frame a system call.
  bool set_alarm() {
    const Instant deadline = agenda_.next_deadline();
    if (deadline >= alarm_time_) return true;
    if (deadline <= now()) return false;
    alarm_time_ = deadline;
    poller_->set_alarm(deadline);
    return true;
  }

  void fire_timers() {
    const Instant time = now();
    if (time >= alarm_time_) alarm_time_ = never;
    agenda_.fire_due(time);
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
  std::unique_ptr<Poller> poller_ = make_poller(options_.portable);
  Doorbell doorbell_{*poller_, [this] { has_posted_ = true; }};
  Instant alarm_time_ = never;
  Agenda agenda_;
  Chores before_sleep_;
  std::unique_ptr<DatagramIo> datagram_io_;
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
