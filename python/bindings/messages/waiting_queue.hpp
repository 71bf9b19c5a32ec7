#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>

#include "bindings/errors.hpp"
#include "bindings/messages/fork_guard.hpp"
#include "bindings/messages/ready_flag.hpp"
#include "bindings/messages/ring.hpp"
#include "mavloom/base/result.hpp"

namespace mavloom::python {

/// Carries items from a link's thread to Python, which waits for `descriptor` to be readable. Any
/// thread may call any member, and none needs the GIL or waits for long.
template <class Item>
class WaitingQueue {
 public:
  explicit WaitingQueue(std::size_t capacity) : capacity_(capacity) {}

  /// Adds an item, and wakes nobody. When the queue is full, the oldest is dropped and counted.
  template <class... Arguments>
  void add(Arguments&&... arguments) {
    const std::scoped_lock lock(mutex_);
    if (is_finished_) return;
    if (items_.size() >= capacity_) {
      items_.pop_front();
      ++dropped_;
    }
    items_.emplace_back(std::forward<Arguments>(arguments)...);
  }

  /// Must follow `add`. Once is enough for a batch, and costs far less than once for each item.
  void wake_readers() {
    const std::scoped_lock lock(mutex_);
    if (!items_.empty()) ready_.set();
  }

  /// Nothing more will come. Readers get what is queued, and then the end or the error.
  void finish(std::optional<Error> error = {}) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(is_finished_, true)) return;
    error_ = std::move(error);
    ready_.set();
  }

  /// As `finish`, and it counts as closed.
  void close_after_reading() {
    is_closed_ = true;
    finish();
  }

  /// Ends it at once, and discards what is queued.
  void close() {
    is_closed_ = true;
    if (fork_.is_in_child()) return;
    const std::scoped_lock lock(mutex_);
    is_finished_ = true;
    items_ = {};
    error_.reset();
    ready_.set();
  }

  /// Removes items until `convert` gives a value for one, and returns that optional value.
  template <class Convert>
  std::invoke_result_t<Convert, const Item&> take(const Convert& convert) {
    fork_.refuse_in_child();
    const std::scoped_lock lock(mutex_);
    while (!items_.empty()) {
      auto taken = convert(items_.front());
      items_.pop_front();
      if (taken) return taken;
    }
    if (!is_finished_) ready_.clear();
    return std::nullopt;
  }

  /// Whether `take` will never give another item. It raises the error that ended the queue.
  bool has_ended() const {
    fork_.refuse_in_child();
    const std::scoped_lock lock(mutex_);
    if (!is_finished_ || !items_.empty()) return false;
    if (error_) raise_error(*error_);
    return true;
  }

  bool is_in_child() const { return fork_.is_in_child(); }
  bool is_closed() const { return is_closed_; }

  bool is_full() const {
    const std::scoped_lock lock(mutex_);
    return items_.size() >= capacity_;
  }

  std::uint64_t dropped() const { return dropped_; }

  /// It is readable from `wake_readers` until `take` finds nothing, and once the queue has ended.
  os::NativeHandle descriptor() const { return ready_.descriptor(); }

 private:
  ForkGuard fork_;
  mutable std::mutex mutex_;
  std::size_t capacity_;
  Ring<Item> items_;
  std::atomic<std::uint64_t> dropped_ = 0;
  bool is_finished_ = false;
  std::atomic<bool> is_closed_ = false;
  std::optional<Error> error_;
  ReadyFlag ready_;
};

}  // namespace mavloom::python
