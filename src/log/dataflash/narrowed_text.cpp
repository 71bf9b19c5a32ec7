#include "log/dataflash/narrowed_text.hpp"

#include <algorithm>
#include <vector>
#include "log/bytes.hpp"

namespace mavloom::log::dataflash {

Result<> NarrowedText::fetch(std::uint64_t offset, std::span<std::uint8_t> out) {
  constexpr char16_t last_ascii = 0x7F;
  std::vector<std::uint8_t> bytes(2 * out.size());
  if (Result<> read = wide_.read(2 * offset, bytes); !read) return read;
  std::ranges::transform(
      base::utf16_units(as_text(bytes), encoding_), out.begin(),
      [](char16_t unit) { return static_cast<std::uint8_t>(unit <= last_ascii ? unit : u'?'); });
  if (offset == 0 && !out.empty()) out[0] = ' ';
  return {};
}

}  // namespace mavloom::log::dataflash
