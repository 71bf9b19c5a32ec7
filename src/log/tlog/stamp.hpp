#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "mavloom/base/time.hpp"

namespace mavloom::log {

/// A tlog record is this many bytes of big-endian Unix microseconds, then one frame.
inline constexpr std::size_t stamp_size = sizeof(std::uint64_t);

inline std::uint64_t load_stamp(const std::uint8_t* at) {
  std::uint64_t stamp = 0;
  std::memcpy(&stamp, at, stamp_size);
  return std::endian::native == std::endian::big ? stamp : __builtin_bswap64(stamp);
}

/// MAVProxy reads the low two bits as the number of a link, so they are left clear.
inline std::array<std::uint8_t, stamp_size> stamp_for(WallTime time) {
  const auto microseconds = std::max<std::int64_t>(time.time_since_epoch().count(), 0);
  std::uint64_t stamp = static_cast<std::uint64_t>(microseconds) & ~std::uint64_t{3};
  if (std::endian::native != std::endian::big) stamp = __builtin_bswap64(stamp);
  return std::bit_cast<std::array<std::uint8_t, stamp_size>>(stamp);
}

}  // namespace mavloom::log
