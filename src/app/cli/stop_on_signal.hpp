#pragma once

#include <functional>
#include <utility>

#include "mavloom/node/event_loop.hpp"
#include "mavloom/os/signals.hpp"

namespace mavloom::app {

/// While this lives, SIGINT and SIGTERM stop a loop and do not end the process.
class StopOnSignal {
 public:
  /// `stop` is called in place of `loop.stop()`, if it is given.
  explicit StopOnSignal(node::EventLoop& loop, std::function<void()> stop = {})
      : stop_(stop ? std::move(stop) : [&loop] { loop.stop(); }),
        interrupt_(loop.on_signal(os::interrupt_signal, [this] { on_signal(); })),
        terminate_(loop.on_signal(os::terminate_signal, [this] { on_signal(); })) {}
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

  bool has_come() const { return has_come_; }

 private:
  void on_signal() {
    has_come_ = true;
    stop_();
  }

  std::function<void()> stop_;
  bool has_come_ = false;
  node::Subscription interrupt_;
  node::Subscription terminate_;
};

}  // namespace mavloom::app
