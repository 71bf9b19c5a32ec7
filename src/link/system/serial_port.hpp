#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mavloom/os/file.hpp"

namespace mavloom::link {

/// An open serial device in raw mode, 8N1. Nothing that it does waits for a stalled line.
class SerialPort {
 public:
  struct Failure {
    std::string cause;
    /// Whether the path names something that is no serial device.
    bool is_permanent = false;
  };

  static tl::expected<SerialPort, Failure> open(const std::string& device);

  SerialPort(SerialPort&&) = default;
  SerialPort& operator=(SerialPort&&) = delete;
  ~SerialPort();

  /// Also discards what the driver holds, in both directions.
  Result<> configure(std::uint32_t baud, bool flow_control);

  void discard();
  std::size_t unsent_bytes() const;
  int descriptor() const { return descriptor_.get(); }

 private:
  explicit SerialPort(os::Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  os::Descriptor descriptor_;
};

}  // namespace mavloom::link
