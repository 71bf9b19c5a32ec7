#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

/// Whether an `errno` value only means that the call must be made again later.
inline bool would_block(int error) { return error == EAGAIN || error == EINTR; }

/// A TCP connection or a serial port. No call on it waits.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// What a `Poller` watches.
  virtual NativeHandle handle() const = 0;

  /// Returns how many bytes it read. 0 means that the stream has ended.
  virtual SystemResult<std::size_t> read_some(std::span<std::uint8_t> into) = 0;

  /// Returns how many bytes the system took.
  virtual SystemResult<std::size_t> write_some(std::span<const std::uint8_t> bytes) = 0;

  /// Bytes that the system took and has not sent, or 0 where it does not tell.
  virtual std::size_t unsent_bytes() const = 0;
};

}  // namespace mavloom::os
