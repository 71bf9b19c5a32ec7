#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "mavloom/wire/checksum.hpp"

// Read a little-endian number as a polynomial in y, bit i standing for y^i. The CRC of n bits is
// then (start + message) / y^n, modulo the polynomial below. That is linear: each byte, the start
// value and CRC_EXTRA can be divided by their own power of y, and the results added (XOR).
namespace mavloom::wire::crc {

inline constexpr std::uint32_t polynomial = 0x10811;

constexpr std::uint16_t divided(std::uint32_t value, std::size_t bits) {
  for (; bits > 0; --bits) value = ((value & 1U) != 0 ? value ^ polynomial : value) >> 1U;
  return static_cast<std::uint16_t>(value);
}

inline constexpr std::size_t slice_size = 16;

/// `slices[n][byte]` is what `byte` adds to the CRC if n bytes follow it.
inline constexpr auto slices = [] {
  std::array<std::array<std::uint16_t, 256>, slice_size> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint16_t value = byte;
    for (auto& table : tables) table[byte] = value = divided(value, 8);
  }
  return tables;
}();

/// `starts[n]` is what `crc_start` adds to the CRC of n bytes.
inline constexpr auto starts = [] {
  std::array<std::uint16_t, max_frame_size> table{crc_start};
  for (std::size_t n = 1; n < table.size(); ++n) table[n] = divided(table[n - 1], 8);
  return table;
}();

inline constexpr std::size_t max_window = 64;

/// 64 zero bytes, then 64 bytes of 0xFF. Every mask of `mask_keeping` is a part of this table.
alignas(64) inline constexpr auto masks = [] {
  std::array<std::uint8_t, 2 * max_window> table{};
  for (std::size_t i = max_window; i < table.size(); ++i) table[i] = 0xFF;
  return table;
}();

/// The mask that keeps the last `kept` bytes of `window`.
constexpr const std::uint8_t* mask_keeping(std::size_t kept, std::size_t window) {
  return masks.data() + (max_window - window) + kept;
}

constexpr std::uint16_t add_byte(std::uint16_t crc, std::uint8_t byte) {
  return (crc >> 8U) ^ slices[0][(crc ^ byte) & 0xFFU];
}

// These read little-endian numbers. Compilers turn each into a single load.
constexpr std::uint16_t load16(const std::uint8_t* at) { return at[0] | at[1] << 8U; }
constexpr std::uint32_t load32(const std::uint8_t* at) {
  return load16(at) | std::uint32_t{load16(at + 2)} << 16U;
}
constexpr std::uint64_t load64(const std::uint8_t* at) {
  return load32(at) | std::uint64_t{load32(at + 4)} << 32U;
}

template <class Word>
void store(std::uint8_t* at, Word value) {
  if constexpr (std::endian::native == std::endian::little) {
    std::memcpy(at, &value, sizeof value);
  } else {
    for (std::size_t i = 0; i < sizeof value; ++i) at[i] = (value >> (8 * i)) & 0xFFU;
  }
}
inline void store16(std::uint8_t* at, std::uint16_t value) { store(at, value); }

/// What four bytes add to the CRC if `following` bytes follow them.
constexpr std::uint32_t add_word(std::uint32_t word, std::size_t following) {
  return slices[following + 3][word & 0xFFU] ^ slices[following + 2][(word >> 8U) & 0xFFU] ^
         slices[following + 1][(word >> 16U) & 0xFFU] ^ slices[following][word >> 24U];
}

inline std::uint16_t add_slice(std::uint16_t crc, const std::uint8_t* at) {
  return add_word(load32(at + 4), 8) ^ add_word(load32(at + 8), 4) ^ add_word(load32(at + 12), 0) ^
         add_word(load32(at) ^ crc, 12);
}

/// Sums a checksum forwards, eight bytes at a time. Each `ChecksumPath` has a class with this
/// interface.
class TableSum {
 public:
  /// `following` bytes come between `word` and CRC_EXTRA.
  constexpr void add(std::uint64_t word, [[maybe_unused]] std::size_t following) {
    crc_ = of_eight(word ^ crc_);
  }

  /// Adds the highest `count` bytes of `last`, at most 7, and then CRC_EXTRA. It has no branch.
  constexpr std::uint16_t finish(std::uint64_t last, std::size_t count, std::uint8_t extra) const {
    const std::size_t unused_bits = 8 * (7 - count);
    const std::uint64_t bytes = (last >> 8U | std::uint64_t{extra} << 56U) >> unused_bits;
    return of_eight((bytes ^ crc_) << unused_bits) ^ ((crc_ >> 8U) >> (8 * count));
  }

 private:
  static constexpr std::uint32_t of_eight(std::uint64_t word) {
    return add_word(word >> 32U, 0) ^ add_word(word & 0xFFFFFFFFU, 4);
  }

  std::uint64_t crc_ = 0;
};

/// A frame's checksum; `covered` runs from its length byte through its payload. Unlike a kernel's
/// `checksum`, it reads nothing before them.
template <class Sum>
std::uint16_t of_frame(Bytes covered, std::uint8_t extra) {
  const std::size_t size = covered.size();
  if (size < 8) return add_byte(crc16(covered), extra);
  Sum sum;
  sum.add(load64(covered.data()) ^ crc_start, size - 8);
  for (std::size_t end = 16; end <= size; end += 8) sum.add(load64(&covered[end - 8]), size - end);
  return sum.finish(load64(&covered[size - 8]), size % 8, extra);
}

/// Writes the checksum of a frame whose header and payload are in place.
void seal(std::uint8_t* frame, std::uint8_t extra);

}  // namespace mavloom::wire::crc
