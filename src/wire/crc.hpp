#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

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
  std::array<std::array<std::uint16_t, 256>, slice_size + 1> tables{};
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

/// Zeros, then ones: any run of it masks off the start of a window.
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

// Compilers make one load or store of each of these.
constexpr std::uint16_t load16(const std::uint8_t* at) { return at[0] | at[1] << 8U; }
constexpr std::uint32_t load32(const std::uint8_t* at) {
  return load16(at) | std::uint32_t{load16(at + 2)} << 16U;
}
constexpr void store16(std::uint8_t* at, std::uint16_t value) {
  at[0] = value & 0xFFU;
  at[1] = value >> 8U;
}

/// What four bytes add to the CRC if `following` bytes follow them.
constexpr std::uint32_t add_word(std::uint32_t word, std::size_t following) {
  return slices[following + 3][word & 0xFFU] ^ slices[following + 2][(word >> 8U) & 0xFFU] ^
         slices[following + 1][(word >> 16U) & 0xFFU] ^ slices[following][word >> 24U];
}

inline std::uint16_t add_slice(std::uint16_t crc, const std::uint8_t* at) {
  return add_word(load32(at + 4), 8) ^ add_word(load32(at + 8), 4) ^ add_word(load32(at + 12), 0) ^
         add_word(load32(at) ^ crc, 12);
}

/// A frame's checksum; `covered` runs from its length byte through its payload.
inline std::uint16_t of_frame(Bytes covered, std::uint8_t extra) {
  return add_byte(crc16(covered), extra);
}

/// Writes the checksum of a frame whose header and payload are in place.
void seal(std::uint8_t* frame, std::uint8_t extra);

}  // namespace mavloom::wire::crc
