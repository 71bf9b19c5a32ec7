#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <array>
#include <span>

#include "base/deferred_call.hpp"
#include "os/linux/fast_paths.hpp"

namespace mavloom::os {
namespace {

class EpollPoller final : public Poller {
 public:
  bool open() {
    // The alarm is edge-triggered, so it need not be read.
    epoll_event event{.events = EPOLLIN | EPOLLET, .data = {.ptr = nullptr}};
    return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, alarm_.get(), &event) == 0;
  }

  std::unique_ptr<ReadinessWatch> watch(NativeHandle descriptor, std::function<void()> on_readable,
                                        std::function<void()> on_writable) override {
    return std::make_unique<EpollWatch>(*this, descriptor,
                                        Handlers{std::move(on_readable), std::move(on_writable)});
  }

  void poll(bool may_sleep) override {
    updates_.run();
    const int count = epoll_wait(epoll_.get(), events_.data(), static_cast<int>(events_.size()),
                                 may_sleep && updates_.empty() && !has_served_early_ ? -1 : 0);
    has_served_early_ = false;
    ready_ = std::span(events_).first(count > 0 ? count : 0);
    for (const epoll_event& event : ready_) {
      // The first call may destroy the watch, which then clears its event.
      for (const std::uint32_t way : {EPOLLIN, EPOLLOUT}) {
        if (event.data.ptr != nullptr && (event.events & (way | EPOLLERR | EPOLLHUP)) != 0) {
          static_cast<EpollWatch*>(event.data.ptr)->serve(way);
        }
      }
    }
    ready_ = {};
  }

  void set_alarm(Instant time) override {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(time.time_since_epoch());
    const itimerspec alarm{
        .it_value = {seconds.count(), (time.time_since_epoch() - seconds).count()}};
    timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &alarm, nullptr);
  }

 private:
  struct Handlers {
    std::function<void()> on_readable;
    std::function<void()> on_writable;
  };

  /// The kernel is told of a change only before the next sleep. So a descriptor that is awaited
  /// again as soon as it is served costs no system call.
  class EpollWatch final : public ReadinessWatch {
   public:
    EpollWatch(EpollPoller& poller, NativeHandle descriptor, Handlers handlers)
        : poller_(poller),
          descriptor_(descriptor),
          handlers_(std::make_shared<Handlers>(std::move(handlers))),
          update_(poller.updates_, [this] { update(); }) {}

    ~EpollWatch() override {
      wanted_ = 0;
      update();
      for (epoll_event& event : poller_.ready_) {
        if (event.data.ptr == this) event.data.ptr = nullptr;
      }
    }

    void await_readable() override { want(wanted_ | EPOLLIN); }
    void await_writable() override { want(wanted_ | EPOLLOUT); }

    void serve(std::uint32_t way) {
      if ((wanted_ & way) == 0) return;
      want(wanted_ & ~way);
      const std::shared_ptr<Handlers> handlers = handlers_;
      (way == EPOLLIN ? handlers->on_readable : handlers->on_writable)();
    }

   private:
    void want(std::uint32_t ways) {
      wanted_ = ways;
      update_.request();
    }

    void update() {
      if (wanted_ == registered_) return;
      epoll_event event{.events = wanted_, .data = {.ptr = this}};
      const int change = wanted_ == 0       ? EPOLL_CTL_DEL
                         : registered_ == 0 ? EPOLL_CTL_ADD
                                            : EPOLL_CTL_MOD;
      if (epoll_ctl(poller_.epoll_.get(), change, descriptor_, &event) == 0 || wanted_ == 0) {
        registered_ = wanted_;
        return;
      }
      // epoll refuses this descriptor. The wait ends at once, and the owner's calls find the cause.
      poller_.has_served_early_ = true;
      serve((wanted_ & EPOLLIN) != 0 ? EPOLLIN : EPOLLOUT);
    }

    EpollPoller& poller_;
    NativeHandle descriptor_;
    std::shared_ptr<Handlers> handlers_;
    std::uint32_t wanted_ = 0;
    std::uint32_t registered_ = 0;
    base::DeferredCall update_;
  };

  Descriptor epoll_{epoll_create1(EPOLL_CLOEXEC)};
  Descriptor alarm_{timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)};
  base::DeferredCalls updates_;
  bool has_served_early_ = false;
  std::array<epoll_event, 64> events_{};
  std::span<epoll_event> ready_;
};

}  // namespace

std::unique_ptr<Poller> make_epoll_poller() {
  auto poller = std::make_unique<EpollPoller>();
  return poller->open() ? std::move(poller) : nullptr;
}

}  // namespace mavloom::os
