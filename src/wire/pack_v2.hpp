#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "mavloom/wire/pack.hpp"
#include "wire/crc.hpp"

namespace mavloom::wire {

/// The length of a payload without its trailing zeros. MAVLink 2 always keeps the first byte.
inline std::size_t trimmed_length(Bytes payload) {
  std::size_t length = payload.size();
  if (payload.back() != 0) return length;
  for (; length > 8; length -= 8) {
    const std::uint64_t last = crc::load64(&payload[length - 8]);
    if (last != 0) return length - static_cast<unsigned>(std::countl_zero(last)) / 8;
  }
  while (length > 1 && payload[length - 1] == 0) --length;
  return length;
}

/// Copies the payload and finishes its checksum in one pass. The sum reads the source and not the
/// copy, because a wide load of bytes that were just stored would stall the processor.
template <class Sum>
std::uint16_t copy_and_finish(std::uint8_t* out, Bytes payload, Sum sum, std::uint8_t extra) {
  const std::size_t size = payload.size();
  std::uint64_t last = 0;
  if (size >= 8) {
    for (std::size_t end = 8; end <= size; end += 8) {
      const std::uint64_t word = crc::load64(&payload[end - 8]);
      crc::store(out + end - 8, word);
      sum.add(word, size - end);
    }
    last = crc::load64(&payload[size - 8]);
    crc::store(out + size - 8, last);
  } else {
    for (const std::uint8_t byte : payload) {
      last = last >> 8U | std::uint64_t{byte} << 56U;
      *out++ = byte;
    }
  }
  return sum.finish(last, size % 8, extra);
}

/// The eight bytes of a MAVLink 2 header that follow its length.
constexpr std::uint64_t v2_header_word(std::uint8_t incompat_flags, std::uint8_t compat_flags,
                                       const Header& header, MessageId id) {
  return incompat_flags | std::uint64_t{compat_flags} << 8U |
         std::uint64_t{header.sequence} << 16U | std::uint64_t{header.source.system} << 24U |
         std::uint64_t{header.source.component} << 32U | std::uint64_t{id} << 40U;
}

/// Writes a MAVLink 2 frame up to its checksum, with `payload` as it is.
template <class Sum>
void write_v2(std::uint8_t* out, std::uint64_t header_word, Bytes payload, std::uint8_t extra) {
  const std::size_t length = payload.size();
  crc::store16(out, v2_marker | length << 8U);
  crc::store(out + 2, header_word);
  Sum sum;
  sum.add(header_word ^ crc::add_byte(crc_start, length), length);
  std::uint8_t* const body = out + v2_header_size;
  crc::store16(body + length, copy_and_finish(body, payload, sum, extra));
}

template <class Sum>
std::size_t pack_v2_with(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                         Bytes payload) {
  static constexpr std::array<std::uint8_t, 1> one_zero{};
  if (payload.empty()) payload = one_zero;
  const std::size_t length = trimmed_length(payload);
  const std::size_t size = v2_header_size + length + checksum_size;
  if (spec.id > 0xFFFFFF || out.size() < size) return 0;
  write_v2<Sum>(out.data(), v2_header_word(0, 0, header, spec.id), payload.first(length),
                spec.crc_extra);
  return size;
}

}  // namespace mavloom::wire
