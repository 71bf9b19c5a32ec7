#include "app/terminal/view.hpp"

#include <utility>

#include "app/cli/console.hpp"
#include "app/terminal/snapshot_text.hpp"

namespace mavloom::app {

void Mailbox::post(ViewContent content) {
  const std::lock_guard lock(mutex_);
  content_ = std::move(content);
  waiter_.wake();
}

void Mailbox::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  waiter_.wake();
}

bool Mailbox::wait(bool watches_keys) {
  // The limit matters only if the process had no descriptor left for the waiter.
  const bool is_connected = waiter_.wait(std::chrono::seconds(1), watches_keys);
  const std::lock_guard lock(mutex_);
  return !is_closed_ && is_connected;
}

std::optional<ViewContent> Mailbox::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(content_, std::nullopt);
}

ViewThread::ViewThread(std::function<Result<>(Mailbox&)> view, std::function<void()> on_end)
    : thread_([this, view = std::move(view), on_end = std::move(on_end)] {
        result_ = view(mailbox_);
        on_end();
      }) {}

ViewThread::~ViewThread() { (void)finish(); }

Result<> ViewThread::finish() {
  mailbox_.close();
  if (thread_.joinable()) thread_.join();
  return result_;
}

Result<> run_plain_view(Mailbox& mailbox) {
  for (bool is_open = true; is_open;) {
    is_open = mailbox.wait();
    const std::optional<ViewContent> content = mailbox.take();
    if (!content) continue;
    for (const monitor::Snapshot& snapshot : content->links) {
      Result<> printed = print(snapshot_text(snapshot, TableText::Rate::recent) + '\n');
      if (!printed) return printed;
    }
  }
  return {};
}

}  // namespace mavloom::app
