#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mavloom/base/result.hpp"
#include "os/byte_stream.hpp"

namespace mavloom::os {

/// An open serial device in raw mode, 8N1. Nothing that it does waits for a stalled line.
class SerialPort final : public ByteStream {
 public:
  struct Failure {
    std::string cause;
    /// Whether the path names something that is no serial device.
    bool is_permanent = false;
  };

  static tl::expected<SerialPort, Failure> open(const std::string& device);

  SerialPort(SerialPort&&) = default;
  SerialPort& operator=(SerialPort&&) = delete;
  ~SerialPort() override;

  /// Also discards what the driver holds, in both directions.
  Result<> configure(std::uint32_t baud, bool flow_control);

  void discard();

  NativeHandle handle() const override { return descriptor_.get(); }
  SystemResult<std::size_t> read_some(std::span<std::uint8_t> into) override;
  SystemResult<std::size_t> write_some(std::span<const std::uint8_t> bytes) override;
  std::size_t unsent_bytes() const override;

 private:
  explicit SerialPort(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  Descriptor descriptor_;
};

}  // namespace mavloom::os
