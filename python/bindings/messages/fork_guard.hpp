#pragma once

#include <pthread.h>

#include "bindings/errors.hpp"

namespace mavloom::python {

/// Tells whether the process has been forked since this was made. A child has none of the links'
/// threads, so it must not wait for one, nor for a lock that one held. Unlike a comparison of
/// process ids, it needs no system call.
class ForkGuard {
 public:
  ForkGuard() {
    [[maybe_unused]] static const int registered =
        ::pthread_atfork(nullptr, nullptr, [] { ++generation; });
  }

  bool is_in_child() const { return made_in_ != generation; }

  void refuse_in_child() const {
    if (!is_in_child()) return;
    raise_error(
        {ErrorCode::unsupported, "a link cannot be used after a fork: open it in the child"});
  }

 private:
  // It changes only in a new child, which has one thread.
  static inline unsigned generation = 0;

  unsigned made_in_ = generation;
};

}  // namespace mavloom::python
