#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace mavloom::python {

/// Runs `call`, which may wait for the GIL. It must not throw, nor hold a `nanobind::object`.
///
/// Before 3.14, Python ends a daemon thread that wants the GIL while the interpreter exits, by
/// unwinding its stack. That aborts the process when it reaches nanobind's frames. So the thread
/// sleeps here until the process has gone, as it does from 3.14 on.
template <class Call>
[[gnu::noinline]] void sleep_if_python_exits(const Call& call) {
  // A `catch` would not do, as it cannot take this unwinding within another exception's handler.
  struct Sleeper {
    bool is_unwinding = true;
    ~Sleeper() {
      while (is_unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  call();
  sleeper.is_unwinding = false;
}

/// Releases the GIL for as long as it lives. Unlike `nanobind::gil_scoped_release`, it is safe in a
/// daemon thread.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    sleep_if_python_exits([this] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace mavloom::python
