#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace mavloom::python {

/// Releases the GIL for as long as it lives. Use it in place of `nanobind::gil_scoped_release`.
///
/// Before 3.14, Python ends a daemon thread that wants the GIL back while the interpreter exits, by
/// unwinding its stack. That aborts the process in a C++ destructor. So the thread sleeps here
/// until the process has gone, as it does from 3.14 on.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

}  // namespace mavloom::python
