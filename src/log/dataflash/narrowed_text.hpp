#pragma once

#include "mavloom/base/encoding.hpp"
#include "mavloom/log/byte_source.hpp"

namespace mavloom::log::dataflash {

/// Shows a UTF-16 file as one byte for each 16-bit unit, so that doubling an offset gives the place
/// in the file. Logs are ASCII, so any other unit reads as `?`, and the byte-order mark as a space.
class NarrowedText final : public ByteSource {
 public:
  NarrowedText(ByteSource& wide, base::TextEncoding encoding) : wide_(wide), encoding_(encoding) {}

  std::string name() const override { return wide_.name(); }
  std::uint64_t size() const override { return wide_.size() / 2; }
  std::size_t piece_size() const override { return (wide_.piece_size() + 1) / 2; }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override;

  ByteSource& wide_;
  base::TextEncoding encoding_;
};

}  // namespace mavloom::log::dataflash
