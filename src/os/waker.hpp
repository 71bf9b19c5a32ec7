#pragma once

#include <functional>
#include <memory>

#include "mavloom/os/descriptor.hpp"
#include "os/poller.hpp"

namespace mavloom::os {

/// Lets other threads and signals end a poller's sleep.
class Waker {
 public:
  /// Both functions are called from `Poller::poll`. Throws `std::system_error` if the process may
  /// open no more files.
  Waker(Poller& poller, std::function<void()> on_wake, std::function<void(int number)> on_signal);
  Waker(const Waker&) = delete;
  Waker& operator=(const Waker&) = delete;
  ~Waker();

  /// Any thread may call this.
  void wake() const;

  /// Several wakers may catch one signal, and each is told of it. When the last has released it,
  /// the signal does again what it did before.
  void catch_signal(int number) const;
  void release_signal(int number) const;

 private:
  void read_pipe();

  std::function<void()> on_wake_;
  std::function<void(int)> on_signal_;
  Descriptor reading_;
  Descriptor writing_;
  std::unique_ptr<ReadinessWatch> watch_;
};

}  // namespace mavloom::os
