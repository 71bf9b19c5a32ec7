#include "link/system/doorbell.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>

namespace mavloom::link {
namespace {

// What goes through the pipe is a signal's number, or this.
constexpr unsigned char plain_ring = 0;

void write_byte(int pipe, unsigned char byte) {
  [[maybe_unused]] const ssize_t written = write(pipe, &byte, 1);  // A full pipe wakes it too.
}

/// Signals belong to the process, so this is the one thing that loops share.
class SignalPipes {
 public:
  static void add(int number, int pipe) {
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

  static void remove(int number, int pipe) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      if (slot.number != number || slot.pipe != pipe) continue;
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
      if (slot.number == number) write_byte(slot.pipe, static_cast<unsigned char>(number));
    }
    errno = interrupted_error;
  }

  static inline std::mutex mutex_;
  static inline std::array<Slot, 256> slots_;
};

}  // namespace

Doorbell::Doorbell(Poller& poller, std::function<void()> on_ring) : on_ring_(std::move(on_ring)) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make an event loop");
  reading_ = os::Descriptor(ends[0]);
  writing_ = os::Descriptor(ends[1]);
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
    fcntl(end, F_SETFL, O_NONBLOCK);
  }
  watch_ = poller.watch(reading_.get(), [this] { answer(); }, nullptr);
  watch_->await_readable();
}

Doorbell::~Doorbell() {
  for (const auto& [number, handlers] : signals_) SignalPipes::remove(number, writing_.get());
}

void Doorbell::ring() const { write_byte(writing_.get(), plain_ring); }

std::unique_ptr<Registration> Doorbell::on_signal(int number, std::function<void()> handler) {
  SignalHandlers& handlers = signals_[number];
  if (handlers.empty()) SignalPipes::add(number, writing_.get());
  return handlers.add(std::move(handler),
                      [this, number] { SignalPipes::remove(number, writing_.get()); });
}

void Doorbell::answer() {
  watch_->await_readable();
  std::array<unsigned char, 256> bytes{};
  const ssize_t count = read(reading_.get(), bytes.data(), bytes.size());
  for (ssize_t i = 0; i < count; ++i) {
    if (bytes[i] != plain_ring) signals_[bytes[i]].call();
  }
  on_ring_();
}

}  // namespace mavloom::link
