#include "mavloom/wire/checksum.hpp"

#include "wire/crc.hpp"
#include "wire/pack_v2.hpp"
#include "wire/routines.hpp"
#include "wire/scan.hpp"

// Inlining everything nearly doubles the speed, but would cost firmware several kB of flash.
#ifdef __OPTIMIZE_SIZE__
#define MAVLOOM_FLATTEN_FOR_SPEED
#else
#define MAVLOOM_FLATTEN_FOR_SPEED [[gnu::flatten]]
#endif

namespace mavloom::wire {
namespace {

// Computes the checksum from tables, 16 bytes at a time ("slicing-by-16"). The slices are aligned
// to the end of the data, so no tail is left to finish byte by byte. The first slice therefore
// starts before the data, and a mask removes those bytes.
struct PortableKernel {
  using Sum = crc::TableSum;
  static constexpr std::size_t reach = crc::slice_size;

  static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra) {
    const std::size_t head = (size - 1) % crc::slice_size + 1;
    const std::uint8_t* at = data + head - crc::slice_size;
    const std::uint8_t* mask = crc::mask_keeping(head, crc::slice_size);
    const auto masked = [&](std::size_t i) {
      return crc::add_word(crc::load32(at + i) & crc::load32(mask + i), 12 - i);
    };
    std::uint16_t sum = crc::starts[head] ^ masked(0) ^ masked(4) ^ masked(8) ^ masked(12);
    for (at += crc::slice_size; at != data + size; at += crc::slice_size) {
      sum = crc::add_slice(sum, at);
    }
    return crc::add_byte(sum, extra);
  }
};

MAVLOOM_FLATTEN_FOR_SPEED FrameCheck check_portable(Bytes window, std::size_t offset,
                                                    const MessageTable& table) {
  return check_with<PortableKernel>(window, offset, table);
}

MAVLOOM_FLATTEN_FOR_SPEED Run run_portable(Bytes window, std::size_t offset,
                                           const MessageTable& table, std::span<Frame> out) {
  return run_with<PortableKernel>(window, offset, table, out);
}

Bytes covered_by_checksum(Frame frame) {
  const Bytes payload = frame.payload();
  return {frame.bytes().data() + 1, payload.data() + payload.size()};
}

}  // namespace

constinit const Routines portable_routines{check_portable, run_portable,
                                           pack_v2_with<crc::TableSum>};

std::uint16_t crc16(Bytes bytes, std::uint16_t crc) {
  const std::uint8_t* at = bytes.data();
  std::size_t left = bytes.size();
  for (; left >= crc::slice_size; left -= crc::slice_size, at += crc::slice_size) {
    crc = crc::add_slice(crc, at);
  }
  for (; left >= 4; left -= 4, at += 4) crc = crc::add_word(crc::load32(at) ^ crc, 0);
  for (; left > 0; --left, ++at) crc = crc::add_byte(crc, *at);
  return crc;
}

void crc::seal(std::uint8_t* frame, std::uint8_t extra) {
  const Bytes covered = covered_by_checksum({frame, nullptr});
  store16(frame + 1 + covered.size(), of_frame<TableSum>(covered, extra));
}

FrameCheck check_frame(Bytes window, std::size_t offset, const MessageTable& table) {
  return fastest_routines().check(window, offset, table);
}

FrameCheck check_frame(Bytes window, std::size_t offset, const MessageTable& table,
                       ChecksumPath path) {
  return routines_for(path).check(window, offset, table);
}

std::optional<std::uint8_t> implied_crc_extra(Frame frame) {
  // Each value of CRC_EXTRA adds a different high byte to the checksum, so that byte identifies it.
  static constexpr auto extra_by_high_byte = [] {
    std::array<std::uint8_t, 256> table{};
    for (std::size_t extra = 0; extra < 256; ++extra) table[crc::slices[0][extra] >> 8U] = extra;
    return table;
  }();
  const Bytes covered = covered_by_checksum(frame);
  const std::uint16_t added =
      crc::add_byte(crc16(covered), 0) ^ crc::load16(covered.data() + covered.size());
  const std::uint8_t extra = extra_by_high_byte[added >> 8U];
  if (crc::slices[0][extra] != added) return std::nullopt;
  return extra;
}

}  // namespace mavloom::wire
