#include "service/ftp/file_crc.hpp"

#include <array>

namespace mavloom::service {
namespace {

constexpr auto crc32_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t value = byte;
    for (int bit = 0; bit < 8; ++bit) value = (value >> 1U) ^ ((value & 1U) != 0 ? 0xEDB88320 : 0);
    table[byte] = value;
  }
  return table;
}();

}  // namespace

FileResult<bool> FileCrc::step(StorageFile& file) {
  std::array<std::uint8_t, std::size_t{32} << 10U> block;
  return file.read(offset_, block).map([&](std::size_t count) {
    const std::uint32_t* table = crc32_table.data();
    for (const std::uint8_t *byte = block.data(), *end = byte + count; byte != end; ++byte) {
      value_ = table[(value_ ^ *byte) & 0xFFU] ^ (value_ >> 8U);
    }
    offset_ += count;
    return count < block.size();
  });
}

FileResult<std::uint32_t> FileCrc::of(StorageFile& file) {
  FileCrc crc;
  FileResult<bool> is_done = false;
  while (is_done && !*is_done) is_done = crc.step(file);
  return is_done.map([&](bool) { return crc.value(); });
}

}  // namespace mavloom::service
