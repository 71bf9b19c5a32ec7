#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/monitor/snapshot.hpp"
#include "mavloom/os/terminal.hpp"

namespace mavloom::app {

/// What a view draws at one moment.
struct ViewContent {
  std::vector<monitor::Snapshot> links;  ///< At least one.
  std::string notice;                    ///< The latest thing that the user should know.
};

/// Hands the newest content to a view's thread. Whoever posts never waits for the view.
class Mailbox {
 public:
  void post(ViewContent content);
  void close();

  /// Waits for new content, `close`, a signal or, with `watches_keys`, a key. Returns false once
  /// closed, or if the keyboard's terminal has hung up.
  bool wait(bool watches_keys = false);
  std::optional<ViewContent> take();

 private:
  os::InputWaiter waiter_;
  std::mutex mutex_;
  std::optional<ViewContent> content_;
  bool is_closed_ = false;
};

/// Runs a view on a thread of its own, so that a terminal or a pipe that stalls holds up neither
/// the links nor their heartbeat.
class ViewThread {
 public:
  /// `on_end` is called on that thread, when `view` returns.
  ViewThread(std::function<Result<>(Mailbox&)> view, std::function<void()> on_end);
  ~ViewThread();

  void show(ViewContent content) { mailbox_.post(std::move(content)); }

  /// Ends the view, and returns how it fared.
  Result<> finish();

 private:
  Mailbox mailbox_;
  Result<> result_;
  std::thread thread_;
};

/// Prints each update as plain lines.
Result<> run_plain_view(Mailbox& mailbox);

/// The full-screen view, until the user quits. It calls `on_resume` when a pause ends.
Result<> run_screen_view(Mailbox& mailbox, const std::function<void()>& on_resume);

}  // namespace mavloom::app
