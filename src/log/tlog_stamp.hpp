#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace mavloom::log {

/// A tlog record is this many bytes of big-endian Unix microseconds, then one frame.
inline constexpr std::size_t stamp_size = sizeof(std::uint64_t);

inline std::uint64_t load_stamp(const std::uint8_t* at) {
  std::uint64_t stamp = 0;
  std::memcpy(&stamp, at, stamp_size);
  return std::endian::native == std::endian::big ? stamp : __builtin_bswap64(stamp);
}

inline void store_stamp(std::uint8_t* at, std::uint64_t stamp) {
  if (std::endian::native != std::endian::big) stamp = __builtin_bswap64(stamp);
  std::memcpy(at, &stamp, stamp_size);
}

}  // namespace mavloom::log
