// clang-format off
#include <utility>  // Boost 1.74 needs it first.
// clang-format on

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>
#include <mutex>

#include "link/agenda.hpp"
#include "link/replay/replay.hpp"
#include "link/signal_handlers.hpp"
#include "link/system/datagram_io.hpp"
#include "link/system/reactor.hpp"

namespace mavloom::link {
namespace {

namespace asio = boost::asio;
using AsioError = boost::system::error_code;
using Executor = asio::io_context::executor_type;

/// Asio serves ready descriptors in rotation. So if one is served twice running, no other was
/// ready, and asking for more before writing would waste a system call.
struct Rotation {
  const void* last_served = nullptr;
  bool is_alone = false;
};

/// Asio is asked to wait only at the end of a turn. So the system call that this takes comes after
/// the writes, and a busy descriptor is served once a turn like any other.
class AsioWatch final : public Watch {
 public:
  AsioWatch(asio::io_context& context, Chores& arming, Rotation& rotation, int descriptor,
            std::function<void()> on_readable, std::function<void()> on_writable)
      : rotation_(rotation), descriptor_(context.get_executor()), arm_(arming, [this] { arm(); }) {
    reading_->handler = std::move(on_readable);
    writing_->handler = std::move(on_writable);
    AsioError ignored;  // Each wait then ends at once, and the owner's own calls find the cause.
    descriptor_.assign(descriptor, ignored);  // NOLINT(bugprone-unused-return-value)
  }
  ~AsioWatch() override {
    reading_->phase = writing_->phase = Phase::idle;
    descriptor_.release();
  }

  void await_readable() override { want(*reading_); }
  void await_writable() override { want(*writing_); }

 private:
  using Descriptor = asio::posix::basic_stream_descriptor<Executor>;
  enum class Phase { idle, wanted, armed };
  struct Wait {
    std::function<void()> handler;
    Phase phase = Phase::idle;
  };

  void want(Wait& wait) {
    if (wait.phase != Phase::idle) return;
    wait.phase = Phase::wanted;
    arm_.request();
  }

  void arm() {
    arm(reading_, Descriptor::wait_read);
    arm(writing_, Descriptor::wait_write);
  }

  void arm(const std::shared_ptr<Wait>& wait, Descriptor::wait_type type) {
    if (wait->phase != Phase::wanted) return;
    wait->phase = Phase::armed;
    descriptor_.async_wait(type, [wait, &rotation = rotation_](const AsioError& /*error*/) {
      rotation.is_alone = std::exchange(rotation.last_served, wait.get()) == wait.get();
      if (std::exchange(wait->phase, Phase::idle) == Phase::armed) wait->handler();
    });
  }

  Rotation& rotation_;
  Descriptor descriptor_;
  std::shared_ptr<Wait> reading_ = std::make_shared<Wait>();
  std::shared_ptr<Wait> writing_ = std::make_shared<Wait>();
  Chore arm_;
};

class AsioLoop final : public Reactor {
 public:
  explicit AsioLoop(SystemOptions options) : options_(std::move(options)) {}
  ~AsioLoop() override { const std::lock_guard lock(posted_mutex_); }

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
    if (!signal_set_) {
      signal_set_.emplace(context_.get_executor());
      await_signal();
    }
    signal_set_->add(number);
    return signals_[number].add(std::move(handler),
                                [this, number] { signal_set_->remove(number); });
  }

  void post(std::function<void()> task) override {
    const std::lock_guard lock(posted_mutex_);
    posted_.push_back(std::move(task));
    if (posted_.size() == 1) asio::post(context_, [this] { has_posted_ = true; });
  }

  void run() override {
    while (true) {
      before_sleep_.run();
      if (stopped_.exchange(false)) return;
      arming_.run();
      rotation_.is_alone = false;
      if (before_sleep_.empty() && set_alarm()) context_.run_one();
      if (!rotation_.is_alone) context_.poll();
      if (std::exchange(has_posted_, false)) run_posted();
      if (agenda_.next_deadline() != never) agenda_.fire_due(now());
    }
  }

  void stop() override {
    // Under the lock, so that the loop cannot be destroyed while another thread is still here.
    const std::lock_guard lock(posted_mutex_);
    stopped_ = true;
    asio::post(context_, [] {});
  }

  std::unique_ptr<Watch> watch(int descriptor, std::function<void()> on_readable,
                               std::function<void()> on_writable) override {
    return std::make_unique<AsioWatch>(context_, arming_, rotation_, descriptor,
                                       std::move(on_readable), std::move(on_writable));
  }

  Chores& before_sleep() override { return before_sleep_; }
  const SystemOptions& options() const override { return options_; }
  DatagramIo& datagram_io() override {
    if (!datagram_io_) datagram_io_ = make_datagram_io(options_.portable_datagrams);
    return *datagram_io_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Returns whether there is time to sleep. An alarm that is too early is left: a deadline that
  /// each frame puts off must not cost each frame a system call.
  bool set_alarm() {
    const Instant deadline = agenda_.next_deadline();
    if (deadline >= alarm_time_) return true;
    if (deadline <= now()) return false;
    alarm_time_ = deadline;
    alarm_.expires_at(deadline);
    alarm_.async_wait([this](const AsioError& error) {
      if (!error) alarm_time_ = never;
    });
    return true;
  }

  void await_signal() {
    signal_set_->async_wait([this](const AsioError& error, int number) {
      if (error) return;
      await_signal();
      signals_[number].call();
    });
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
  // Other threads only post, which stays safe.
  asio::io_context context_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::executor_work_guard<Executor> work_{context_.get_executor()};
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> alarm_{
      context_.get_executor()};
  Instant alarm_time_ = never;
  std::optional<asio::basic_signal_set<Executor>> signal_set_;
  std::map<int, SignalHandlers> signals_;
  Agenda agenda_;
  Chores before_sleep_;
  Chores arming_;
  Rotation rotation_;
  std::unique_ptr<DatagramIo> datagram_io_;
  std::atomic<bool> stopped_ = false;
  bool has_posted_ = false;
  std::mutex posted_mutex_;
  std::vector<std::function<void()>> posted_;
};

}  // namespace

std::unique_ptr<Loop> make_system_loop(SystemOptions options) {
  return std::make_unique<AsioLoop>(std::move(options));
}

std::unique_ptr<Loop> make_system_loop() { return make_system_loop(SystemOptions{}); }

}  // namespace mavloom::link
