#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "bindings/messages/message.hpp"
#include "bindings/messages/waiting_queue.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::python {

struct Arrival {
  Arrival(wire::Frame frame, WallTime its_time) : time(its_time), buffer(frame) {}

  WallTime time;
  /// Its spec belongs to the link, and may have been freed.
  wire::FrameBuffer buffer;
};

/// The messages that a link has received and Python has not read yet. Python and the link share it,
/// and either may let go of it last, without the GIL.
class Inbox final : public WaitingQueue<Arrival>, public std::enable_shared_from_this<Inbox> {
 public:
  Inbox(dialect::Dialect dialect, std::size_t capacity)
      : WaitingQueue(capacity), dialect_(std::move(dialect)) {}

  const dialect::Dialect& dialect() const { return dialect_; }

  /// Wakes nobody. A frame of an unknown message is left out, as it may be noise.
  void add_frame(wire::Frame frame, WallTime time) {
    if (frame.spec() != nullptr) add(frame, time);
  }

  void push(wire::Frame frame) {
    add_frame(frame, std::chrono::floor<WallTime::duration>(std::chrono::system_clock::now()));
    wake_readers();
  }

  /// The oldest `Message` with one of these ids, or with any if there are none. Those before it are
  /// discarded. The result is null if there is none. It needs the GIL.
  nanobind::object take_message(const std::vector<wire::MessageId>& ids);

 private:
  dialect::Dialect dialect_;
};

}  // namespace mavloom::python
