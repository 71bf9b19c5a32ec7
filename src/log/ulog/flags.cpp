#include "log/ulog/flags.hpp"

#include <bit>
#include <cstdint>

#include "log/ulog/messages.hpp"

namespace mavloom::log::ulog {

wire::Bytes flags_after(const Window& file, std::size_t header) {
  const std::size_t at = header + file_header_size;
  if (at + header_size + flags_size > file.size() || file[at + 2] != 'B') return {};
  const std::size_t size = file.number<std::uint16_t>(at);
  if (size < flags_size || size > 1024 || at + header_size + size > file.size()) return {};
  const wire::Bytes body = file.bytes(at + header_size, size);
  // A new version adds a flag or two. Damage sets many, and leaves offsets that no file has.
  const auto count_bits = [&](std::size_t offset) {
    return std::popcount(load<std::uint64_t>(&body[offset]));
  };
  if (count_bits(0) > 8 || count_bits(incompatible_flags_offset) > 8) return {};
  for (std::size_t i = appended_offsets_offset; i < flags_size; i += sizeof(std::uint64_t)) {
    if (load<std::uint64_t>(&body[i]) >> 48U != 0) return {};
  }
  return body;
}

}  // namespace mavloom::log::ulog
