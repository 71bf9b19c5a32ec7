#pragma once

#include "mavloom/log/byte_source.hpp"

namespace mavloom::log::dataflash {

/// UTF-16 with a byte-order mark, as a byte for each unit, so that offsets need only be doubled.
/// Logs are ASCII, and anything else reads as `?`. The mark reads as a space.
class NarrowedText final : public ByteSource {
 public:
  NarrowedText(ByteSource& wide, bool is_big_endian) : wide_(wide), is_big_endian_(is_big_endian) {}

  std::string name() const override { return wide_.name(); }
  std::uint64_t size() const override { return wide_.size() / 2; }
  std::size_t piece_size() const override { return (wide_.piece_size() + 1) / 2; }

 private:
  Result<> fetch(std::uint64_t offset, std::span<std::uint8_t> out) override;

  ByteSource& wide_;
  bool is_big_endian_;
};

}  // namespace mavloom::log::dataflash
