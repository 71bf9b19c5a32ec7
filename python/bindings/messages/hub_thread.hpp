#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/messages/fork_guard.hpp"
#include "bindings/messages/waiting_queue.hpp"
#include "mavloom/node/event_loop.hpp"
#include "mavloom/node/hub.hpp"
#include "mavloom/node/loop_thread.hpp"
#include "mavloom/node/router_config.hpp"

namespace mavloom::python {

/// What a hub has to say, on its way to Python's `logging`.
class Notices final : public WaitingQueue<std::pair<node::Verbosity, std::string>> {
 public:
  static constexpr std::size_t capacity = 1024;

  Notices() : WaitingQueue(capacity) {}

  void push(node::Verbosity level, std::string_view text) {
    add(level, text);
    wake_readers();
  }

  /// A handler for a hub's notices. This object must outlive it.
  std::function<void(const node::Notice&)> handler();
};

/// A hub, with whatever is built on it, on a thread of its own. That thread never needs the GIL, so
/// Python may close or destroy this at any time. Any thread may call any member.
class HubThread {
 public:
  /// It is made, used and destroyed on the hub's thread.
  class Content {
   public:
    virtual ~Content() = default;
    virtual node::Hub& hub() = 0;
  };
  using Open = std::function<std::unique_ptr<Content>(node::EventLoop&, Notices&)>;

  /// What `open` raises is raised here.
  explicit HubThread(const Open& open);
  HubThread(const HubThread&) = delete;
  HubThread& operator=(const HubThread&) = delete;
  virtual ~HubThread() { close(); }

  /// Runs `task` on the hub's thread, and waits for it. It raises once this has been closed.
  void call(const std::function<void(Content&)>& task);

  void close();

  std::shared_ptr<Notices> notices() const { return notices_; }

 private:
  struct Running {
    node::EventLoop loop;
    std::unique_ptr<Content> content;
    node::LoopThread thread{loop};
  };

  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
  ForkGuard fork_;
  std::mutex mutex_;
  std::unique_ptr<Running> running_;
};

}  // namespace mavloom::python
