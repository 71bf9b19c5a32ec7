#include "link/system/stream_peer.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "link/system/socket.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t read_size = 16 * 1024;
constexpr std::size_t lagging_queue_limit = 4096;

}  // namespace

StreamPeer::StreamPeer(Reactor& reactor, int descriptor, std::string address, Traits traits,
                       OnLost on_lost)
    : reactor_(reactor),
      descriptor_(descriptor),
      address_(std::move(address)),
      traits_(traits),
      on_lost_(std::move(on_lost)),
      flush_(reactor.before_sleep(), [this] { flush(); }),
      watch_(reactor.watch(
          descriptor, [this] { read(); },
          [this] {
            is_blocked_ = false;
            flush();
          })) {}

bool StreamPeer::introduce(TransportListener& listener) {
  listener_ = listener.on_peer(*this);
  watch_->await_readable();
  return listener_ != nullptr;
}

bool StreamPeer::send(wire::Bytes frame) {
  if (queue_.size() >= SendQueue::eager_size) write();
  if (!has_room_for(frame.size())) return false;
  queue_.push(frame);
  if (!is_blocked_) flush_.request();
  return true;
}

bool StreamPeer::has_room_for(std::size_t size) const {
  const std::size_t total = queue_.size() + size;
  if (total > traits_.queue_limit) return false;
  return overdue_bytes_ == 0 || total <= lagging_queue_limit ||
         reactor_.now() - overdue_since_ < reactor_.options().max_lag;
}

void StreamPeer::finish() {
  is_blocked_ = false;
  write();
  watch_.reset();
}

void StreamPeer::read() {
  std::array<std::uint8_t, read_size> buffer;
  const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count <= 0 && write_error_ != 0) return lose(write_error_);
  if (count == 0) return lose(0);
  if (count < 0 && !would_block(errno)) return lose(errno);
  watch_->await_readable();
  if (count > 0 && listener_ != nullptr) {
    listener_->on_bytes(wire::Bytes(buffer).first(count), false);
  }
}

void StreamPeer::flush() {
  write();
  if (write_error_ != 0) {
    // What the other side sent before it left is still delivered.
    flush_.request();
    return read();
  }
  if (queue_.empty() && std::exchange(is_refused_, false) && listener_ != nullptr) {
    listener_->on_drained();
  }
}

void StreamPeer::write() {
  if (is_blocked_ || write_error_ != 0 || queue_.empty()) return;
  const ssize_t count = write_some(queue_.bytes());
  if (count < 0 && !would_block(errno)) {
    write_error_ = errno;
    return;
  }
  const std::size_t written = std::max<ssize_t>(count, 0);
  queue_.consume(written);
  overdue_bytes_ -= std::min(overdue_bytes_, written);
  if (queue_.empty()) return;
  is_blocked_ = is_refused_ = true;
  watch_->await_writable();
  if (overdue_bytes_ > 0) return;
  overdue_bytes_ = queue_.size();
  overdue_since_ = reactor_.now();
}

void StreamPeer::lose(int error) {
  const std::string cause = error == 0 ? traits_.ending : base::system_error_text(error);
  const std::size_t unsent = queue_.clear();
  traits_.queue_limit = 0;
  if (listener_ != nullptr) {
    if (unsent > 0) listener_->on_unsent(unsent, cause);
    listener_->on_closed();
  }
  const OnLost on_lost = std::move(on_lost_);
  on_lost(cause);
}

}  // namespace mavloom::link
