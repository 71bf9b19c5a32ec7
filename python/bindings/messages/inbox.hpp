#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "bindings/messages/message.hpp"
#include "bindings/messages/waiting_queue.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::python {

/// The messages that a link has received and Python has not read yet. Python and the link share it,
/// and either may let go of it last, without the GIL.
class Inbox final : public WaitingQueue<Message>, public std::enable_shared_from_this<Inbox> {
 public:
  Inbox(dialect::Dialect dialect, std::size_t capacity)
      : WaitingQueue(capacity), dialect_(std::move(dialect)) {}

  const dialect::Dialect& dialect() const { return dialect_; }

  /// A frame of an unknown message is left out, as it may be noise.
  void push(wire::Frame frame) {
    const auto now = std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now());
    if (auto message = Message::received(dialect_, frame, now)) {
      WaitingQueue::push(*std::move(message));
    }
  }

 private:
  dialect::Dialect dialect_;
};

}  // namespace mavloom::python
