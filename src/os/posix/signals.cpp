#include "mavloom/os/signals.hpp"

#include <poll.h>
#include <pthread.h>

#include <csignal>
#include <utility>

namespace mavloom::os {
namespace {

volatile std::sig_atomic_t stop_requested = 0;

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

const int interrupt_signal = SIGINT;
const int terminate_signal = SIGTERM;
const int hang_up_signal = SIGHUP;

void catch_stop_requests() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = 1; };
  action.sa_flags = SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
}

bool is_stop_requested() { return stop_requested != 0; }

void ignore_broken_pipes() { std::signal(SIGPIPE, SIG_IGN); }

void sleep_until_signal(Duration duration) {
  ::poll(nullptr, 0,
         static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(duration).count()));
}

std::thread start_thread_without_signals(std::function<void()> work) {
  const SignalsBlocked blocked;  // A new thread inherits the mask of the one that starts it.
  return std::thread(std::move(work));
}

}  // namespace mavloom::os
