#include "log/dataflash/narrowed_text.hpp"

#include <vector>

namespace mavloom::log::dataflash {

Result<> NarrowedText::fetch(std::uint64_t offset, std::span<std::uint8_t> out) {
  std::vector<std::uint8_t> units(2 * out.size());
  if (Result<> read = wide_.read(2 * offset, units); !read) return read;
  for (std::size_t i = 0; i < out.size(); ++i) {
    const std::uint8_t high = units[2 * i + (is_big_endian_ ? 0 : 1)];
    const std::uint8_t low = units[2 * i + (is_big_endian_ ? 1 : 0)];
    const bool is_space = offset + i == 0 || (high == 0 && low == 0xA0);
    out[i] = is_space ? ' ' : high == 0 && low < 0x80 ? low : '?';
  }
  return {};
}

}  // namespace mavloom::log::dataflash
