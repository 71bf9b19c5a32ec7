#include "link/system/stream_peer.hpp"

#include <algorithm>
#include <array>

#include "mavloom/base/text.hpp"

namespace mavloom::link {
namespace {

constexpr std::size_t read_size = 16 * 1024;
constexpr std::size_t lagging_queue_limit = 4096;

}  // namespace

StreamPeer::StreamPeer(PollingLoop& loop, os::ByteStream& stream, std::string address,
                       Settings settings, OnLost on_lost)
    : loop_(loop),
      stream_(stream),
      address_(std::move(address)),
      settings_(settings),
      on_lost_(std::move(on_lost)),
      flush_(loop.before_sleep(), [this] { flush(); }),
      watch_(loop.poller().watch(
          stream.handle(), [this] { read(); },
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
  if (total > settings_.queue_limit) return false;
  return overdue_bytes_ == 0 || total <= lagging_queue_limit ||
         loop_.now() - overdue_since_ < loop_.options().max_lag;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws.
StreamPeer::~StreamPeer() {
  is_blocked_ = false;
  write();
}

void StreamPeer::read() {
  std::array<std::uint8_t, read_size> buffer;
  const os::SystemResult<std::size_t> received = stream_.read_some(buffer);
  const std::size_t count = received.value_or(0);
  if (count == 0 && write_error_ != 0) return lose(write_error_);
  if (received && count == 0) return lose(0);
  if (!received && !os::would_block(received.error())) return lose(received.error());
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
  const os::SystemResult<std::size_t> taken = stream_.write_some(queue_.bytes());
  if (!taken && !os::would_block(taken.error())) {
    write_error_ = taken.error();
    return;
  }
  const std::size_t written = taken.value_or(0);
  queue_.consume(written);
  overdue_bytes_ -= std::min(overdue_bytes_, written);
  if (queue_.empty()) return;
  is_blocked_ = is_refused_ = true;
  watch_->await_writable();
  if (overdue_bytes_ > 0) return;
  overdue_bytes_ = queue_.size();
  overdue_since_ = loop_.now();
}

void StreamPeer::lose(int error) {
  const std::string cause = error == 0 ? settings_.ending : base::system_error_text(error);
  const std::size_t unsent = queue_.clear();
  settings_.queue_limit = 0;
  if (listener_ != nullptr) {
    if (unsent > 0) listener_->on_unsent(unsent, cause);
    listener_->on_closed();
  }
  const OnLost on_lost = std::move(on_lost_);
  on_lost(cause);
}

}  // namespace mavloom::link
