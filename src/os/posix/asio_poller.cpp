// clang-format off
#include <utility>  // Boost 1.74 needs it first.
// clang-format on

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/deferred_call.hpp"
#include "os/poller.hpp"

#ifdef __linux__
#include "os/linux/fast_paths.hpp"
#endif

namespace mavloom::os {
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
class AsioWatch final : public ReadinessWatch {
 public:
  AsioWatch(asio::io_context& context, base::DeferredCalls& arming, Rotation& rotation,
            NativeHandle descriptor, std::function<void()> on_readable,
            std::function<void()> on_writable)
      : rotation_(rotation), descriptor_(context.get_executor()), arm_(arming, [this] { arm(); }) {
    reading_->handler = std::move(on_readable);
    writing_->handler = std::move(on_writable);
    // If this fails, each wait ends at once, and the owner's own calls find the cause.
    AsioError ignored;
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
  base::DeferredCall arm_;
};

class AsioPoller final : public Poller {
 public:
  std::unique_ptr<ReadinessWatch> watch(NativeHandle descriptor, std::function<void()> on_readable,
                                        std::function<void()> on_writable) override {
    return std::make_unique<AsioWatch>(context_, arming_, rotation_, descriptor,
                                       std::move(on_readable), std::move(on_writable));
  }

  void poll(bool may_sleep) override {
    arming_.run();
    rotation_.is_alone = false;
    if (may_sleep) context_.run_one();
    if (!rotation_.is_alone) context_.poll();
  }

  void set_alarm(Instant time) override {
    alarm_.expires_at(time);
    alarm_.async_wait([](const AsioError& /*error*/) {});
  }

 private:
  using Clock = std::chrono::steady_clock;

  asio::io_context context_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};
  asio::executor_work_guard<Executor> work_{context_.get_executor()};
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> alarm_{
      context_.get_executor()};
  base::DeferredCalls arming_;
  Rotation rotation_;
};

}  // namespace

std::unique_ptr<Poller> make_poller([[maybe_unused]] bool portable) {
#ifdef __linux__
  if (auto poller = portable ? nullptr : make_epoll_poller()) return poller;
#endif
  return std::make_unique<AsioPoller>();
}

}  // namespace mavloom::os
