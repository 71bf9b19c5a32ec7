#include "app/terminal/view.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <utility>

#include "app/cli/console.hpp"
#include "app/terminal/snapshot_text.hpp"

namespace mavloom::app {

Mailbox::Mailbox() : wake_up_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Mailbox::post(ViewContent content) {
  const std::lock_guard lock(mutex_);
  content_ = std::move(content);
  eventfd_write(wake_up_.get(), 1);
}

void Mailbox::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  eventfd_write(wake_up_.get(), 1);
}

bool Mailbox::wait(int descriptor) {
  // The time-out matters only if there was no descriptor left for `wake_up_`.
  constexpr int longest_wait_ms = 1000;
  std::array<pollfd, 2> watched{{{wake_up_.get(), POLLIN, 0}, {descriptor, POLLIN, 0}}};
  poll(watched.data(), watched.size(), longest_wait_ms);
  const std::lock_guard lock(mutex_);
  eventfd_t posts = 0;
  eventfd_read(wake_up_.get(), &posts);
  return !is_closed_ && (watched[1].revents & (POLLHUP | POLLERR | POLLNVAL)) == 0;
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
