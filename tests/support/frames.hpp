#pragma once

#include <cstdint>
#include <vector>

#include "mavloom/wire/pack.hpp"

namespace mavloom::test {

using ByteVector = std::vector<std::uint8_t>;

/// A frame of a typed message, by default the first from an autopilot.
template <wire::TypedMessage T>
wire::FrameBuffer frame_of(const T& message, wire::Address source = {1, 1},
                           std::uint8_t sequence = 0, wire::Version version = wire::Version::v2) {
  return wire::pack({source, sequence, version}, message);
}

inline ByteVector bytes_of(wire::Bytes bytes) { return {bytes.begin(), bytes.end()}; }
inline ByteVector bytes_of(wire::Frame frame) { return bytes_of(frame.bytes()); }
inline ByteVector bytes_of(const wire::FrameBuffer& buffer) { return bytes_of(buffer.bytes()); }

/// An id that no dialect defines.
inline constexpr wire::MessageId undefined_id = 0xABCDE;

/// The bytes of a frame with `undefined_id`.
inline ByteVector unknown_frame(wire::Address source = {1, 1}, std::uint8_t sequence = 0,
                                const ByteVector& payload = {1, 2, 3, 4}) {
  static constexpr wire::MessageSpec spec{.id = undefined_id, .crc_extra = 77};
  return bytes_of(wire::pack({source, sequence}, spec, payload));
}

/// Adds a frame, a frame buffer or bytes to `stream`.
template <class Part>
void append(ByteVector& stream, const Part& part) {
  for (const std::uint8_t byte : bytes_of(part)) stream.push_back(byte);
}

/// Frames, frame buffers and bytes, one after the other.
template <class... Parts>
ByteVector join(const Parts&... parts) {
  ByteVector stream;
  (append(stream, parts), ...);
  return stream;
}

}  // namespace mavloom::test
