#include "node/drone/callback_queue.hpp"

#include <utility>

namespace mavloom::node {

void CallbackQueue::close() {
  is_closed_ = true;
  thread_.reset();
}

void CallbackQueue::post(std::function<void()> callback) {
  if (is_closed_) return;
  if (!loop_) return callback();
  if (waiting_ >= max_waiting) {
    ++dropped_;
    return;
  }
  ++waiting_;
  loop_->post([this, callback = std::move(callback)] {
    if (!is_closed_) callback();
    --waiting_;
  });
}

}  // namespace mavloom::node
