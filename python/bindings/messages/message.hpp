#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string_view>
#include <utility>

#include "mavloom/base/time.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/service/service.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::python {

/// `mavloom.Message`: a frame and its definition. It never changes, and fields are decoded when
/// they are read.
class Message {
 public:
  /// `definition` is the dialect's for this frame.
  Message(dialect::Dialect dialect, const dialect::Message& definition, wire::Frame frame,
          std::optional<WallTime> time)
      : Message(std::move(dialect), definition, frame) {
    time_ = time;
    is_received_ = true;
  }

  /// Empty if the dialect does not know the frame's id. It needs no GIL.
  static std::optional<Message> received(const dialect::Dialect& dialect, wire::Frame frame,
                                         std::optional<WallTime> time);

  /// Raises if a name is unknown, or a field cannot hold its value. The other fields are zero.
  static Message compose(const dialect::Dialect& dialect, std::string_view name,
                         const nanobind::dict& fields);

  const dialect::Dialect& dialect() const { return dialect_; }
  const dialect::Message& definition() const { return *definition_; }
  wire::Bytes payload() const { return buffer_.frame().payload(); }
  wire::Bytes bytes() const { return buffer_.bytes(); }
  std::optional<WallTime> time() const { return time_; }

  /// The frame that it came in. Empty for one that was composed.
  std::optional<wire::Frame> frame() const {
    return is_received_ ? std::optional(buffer_.frame()) : std::nullopt;
  }

  /// The same message, as if it had been composed.
  Message without_origin() const { return {dialect_, *definition_, buffer_.frame()}; }

  /// Its spec is never freed, so any hub may send it. It needs the GIL.
  service::Packet packet() const;

 private:
  Message(dialect::Dialect dialect, const dialect::Message& definition, wire::Frame frame)
      : dialect_(std::move(dialect)),
        definition_(&definition),
        buffer_(wire::Frame(frame.bytes().data(), &definition.spec)) {}

  dialect::Dialect dialect_;
  const dialect::Message* definition_;
  std::optional<WallTime> time_;
  bool is_received_ = false;
  wire::FrameBuffer buffer_;
};

/// Raises `MissingKeyError`, with the nearest names, if there is no such message.
const dialect::Message& definition_named(const dialect::Dialect& dialect, std::string_view name);

}  // namespace mavloom::python
