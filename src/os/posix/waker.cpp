#include "os/waker.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "os/posix/calls.hpp"

namespace mavloom::os {
namespace {

// Each byte in a waker's pipe is a signal's number, or this.
constexpr unsigned char plain_wake = 0;

/// The pipes that each signal is written to. A signal's handler belongs to the whole process, so
/// all wakers share this table.
class SignalPipes {
 public:
  static void add(int pipe, int number) {
    const std::lock_guard lock(mutex_);
    const auto free =
        std::ranges::find_if(slots_, [](const Slot& slot) { return slot.number == 0; });
    if (free == slots_.end())
      throw std::system_error(ENOBUFS, std::generic_category(), "too many loops await signals");
    struct sigaction action{};
    action.sa_handler = forward;
    action.sa_flags = SA_RESTART;
    free->pipe = pipe;
    const Slot* earlier = find(number);
    free->number = number;
    if (earlier != nullptr) {
      free->before = earlier->before;
    } else {
      sigaction(number, &action, &free->before);
    }
  }

  /// Without a number, it removes the pipe from every signal.
  static void remove(int pipe, std::optional<int> only = std::nullopt) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      const int number = slot.number;
      if (number == 0 || slot.pipe != pipe || number != only.value_or(number)) continue;
      slot.number = 0;
      if (find(number) == nullptr) sigaction(number, &slot.before, nullptr);
    }
  }

 private:
  struct Slot {
    std::atomic<int> number;
    std::atomic<int> pipe;
    struct sigaction before;
  };

  static const Slot* find(int number) {
    const auto found =
        std::ranges::find_if(slots_, [&](const Slot& slot) { return slot.number == number; });
    return found == slots_.end() ? nullptr : &*found;
  }

  static void forward(int number) {
    const int interrupted_error = errno;
    for (const Slot& slot : slots_) {
      if (slot.number == number) write_wake_byte(slot.pipe, static_cast<unsigned char>(number));
    }
    errno = interrupted_error;
  }

  static inline std::mutex mutex_;
  static inline std::array<Slot, 256> slots_;
};

}  // namespace

Waker::Waker(Poller& poller, std::function<void()> on_wake, std::function<void(int)> on_signal)
    : on_wake_(std::move(on_wake)), on_signal_(std::move(on_signal)) {
  if (const SystemResult<> opened = open_wake_pipe(reading_, writing_); !opened) {
    throw std::system_error(opened.error(), std::generic_category(), "cannot make an event loop");
  }
  watch_ = poller.watch(reading_.get(), [this] { read_pipe(); }, nullptr);
  watch_->await_readable();
}

Waker::~Waker() { SignalPipes::remove(writing_.get()); }

void Waker::wake() const { write_wake_byte(writing_.get(), plain_wake); }

void Waker::catch_signal(int number) const { SignalPipes::add(writing_.get(), number); }

void Waker::release_signal(int number) const { SignalPipes::remove(writing_.get(), number); }

void Waker::read_pipe() {
  watch_->await_readable();
  std::array<unsigned char, 256> bytes{};
  const ssize_t count = ::read(reading_.get(), bytes.data(), bytes.size());
  for (ssize_t i = 0; i < count; ++i) {
    if (bytes[i] != plain_wake) on_signal_(bytes[i]);
  }
  on_wake_();
}

}  // namespace mavloom::os
