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

inline constexpr std::uint64_t microseconds_per_second = 1'000'000;
inline constexpr std::uint64_t year_2005 = 1'104'537'600 * microseconds_per_second;
inline constexpr std::uint64_t year_2106 = (std::uint64_t{1} << 32U) * microseconds_per_second;

inline bool is_date(std::uint64_t stamp) { return stamp >= year_2005 && stamp < year_2106; }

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
