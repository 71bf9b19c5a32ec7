#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "mavloom/os/descriptor.hpp"

namespace mavloom::os {

/// A pipe, a device or a file that is read without waiting, as from a timer of an event loop.
class InputStream {
 public:
  struct Received {
    std::size_t bytes = 0;  ///< It is 0 if nothing has come yet.
    bool has_ended = false;
  };

  /// The process's standard input, which stays open when this is destroyed.
  static InputStream standard_input() { return InputStream(Descriptor()); }

  /// It does not wait for a pipe's writer.
  static SystemResult<InputStream> open(const std::string& path);

  bool is_regular_file() const;

  /// Whether it is a pipe or a terminal whose other side has left. Bytes may remain to be read.
  bool has_hung_up() const;

  /// Reads what has come, up to the size of `into`.
  SystemResult<Received> read_available(std::span<std::uint8_t> into);

 private:
  explicit InputStream(Descriptor source) : source_(std::move(source)) {}
  NativeHandle handle() const;

  Descriptor source_;  // It is empty for standard input.
};

}  // namespace mavloom::os
