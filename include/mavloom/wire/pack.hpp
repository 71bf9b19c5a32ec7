#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/frame.hpp"

namespace mavloom::wire {

/// What a sender chooses in a frame's header.
struct Header {
  Address source;
  std::uint8_t sequence = 0;
  Version version = Version::v2;
};

/// Writes a frame at the start of `out`, which must not overlap `payload`, and returns its size.
///
/// `payload` is in wire order; bytes missing from its end are zeros. MAVLink 2 trims trailing
/// zeros, and MAVLink 1 carries exactly the base fields. Returns 0 if `out` is too small, the
/// payload is over 255 bytes, the system id is over 255, or the message id does not fit the
/// version.
std::size_t pack(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                 Bytes payload);

/// Packs into a new buffer, which is empty where the overload above returns 0. `spec` must outlive
/// the result.
inline FrameBuffer pack(const Header& header, const MessageSpec& spec, Bytes payload) {
  FrameBuffer buffer;
  pack(buffer.overwrite(&spec), header, spec, payload);
  return buffer;
}

template <TypedMessage T>
std::size_t pack(std::span<std::uint8_t> out, const Header& header, const T& message) {
  std::array<std::uint8_t, T::message_spec.full_length> payload;
  message.encode(payload.data());
  return pack(out, header, T::message_spec, payload);
}

template <TypedMessage T>
FrameBuffer pack(const Header& header, const T& message) {
  FrameBuffer buffer;
  pack(buffer.overwrite(&T::message_spec), header, message);
  return buffer;
}

/// Returns `frame` with another sequence number. The result is empty if the frame is signed or its
/// id is unknown, as its signature or checksum could not be made again.
FrameBuffer renumbered(Frame frame, std::uint8_t sequence);

/// Packs the frames of one sender on one link, and numbers them. A message that `pack` refuses
/// takes no number.
class Encoder {
 public:
  explicit Encoder(Address source, Version version = Version::v2) : next_{source, 0, version} {}

  Address source() const { return next_.source; }
  Version version() const { return next_.version; }
  void set_version(Version version) { next_.version = version; }

  /// The number that the next frame gets.
  std::uint8_t sequence() const { return next_.sequence; }

  FrameBuffer pack(const MessageSpec& spec, Bytes payload) {
    FrameBuffer buffer;
    pack(buffer.overwrite(&spec), spec, payload);
    return buffer;
  }

  template <TypedMessage T>
  FrameBuffer pack(const T& message) {
    FrameBuffer buffer;
    pack(buffer.overwrite(&T::message_spec), message);
    return buffer;
  }

  std::size_t pack(std::span<std::uint8_t> out, const MessageSpec& spec, Bytes payload) {
    return count(wire::pack(out, next_, spec, payload));
  }

  template <TypedMessage T>
  std::size_t pack(std::span<std::uint8_t> out, const T& message) {
    return count(wire::pack(out, next_, message));
  }

 private:
  std::size_t count(std::size_t size) {
    if (size != 0) ++next_.sequence;
    return size;
  }

  Header next_;
};

}  // namespace mavloom::wire
