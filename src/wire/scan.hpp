#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/checksum.hpp"
#include "wire/crc.hpp"

namespace mavloom::wire {

constexpr bool is_marker(std::uint8_t byte) { return byte == v2_marker || byte == v1_marker; }

// A `Kernel` has:
//   using Sum = ...;                     // Shaped like crc::TableSum.
// How far before `data` `checksum` may read.
//   static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra);

template <class Kernel>
FrameCheck check_with(Bytes window, std::size_t offset, const MessageTable& table) {
  if (offset >= window.size()) return {FrameStatus::incomplete};
  const std::uint8_t* data = window.data() + offset;
  const std::size_t available = window.size() - offset;
  if (!is_marker(data[0])) return {FrameStatus::no_marker};

  const bool v2 = data[0] == v2_marker;
  const Frame frame(data, nullptr);
  if (v2 && available > 2 && data[2] > signed_flag) {
    return {FrameStatus::bad_flags, static_cast<std::uint16_t>(frame.size())};
  }
  const std::size_t header_size = v2 ? v2_header_size : v1_header_size;
  if (available < header_size) return {FrameStatus::incomplete};

  const auto size = static_cast<std::uint16_t>(frame.size());
  const MessageSpec* spec = table.find(frame.id());
  if (available < size) return {FrameStatus::incomplete, size, spec};
  if (spec == nullptr) return {FrameStatus::unknown_id, size};

  const std::size_t covered = header_size - 1 + data[1];
  const std::uint16_t checksum =
      offset >= Kernel::reach
          ? Kernel::checksum(data + 1, covered, spec->crc_extra)
          : crc::of_frame<typename Kernel::Sum>({data + 1, covered}, spec->crc_extra);
  const bool passes = checksum == crc::load16(data + 1 + covered);
  return {passes ? FrameStatus::valid : FrameStatus::bad_checksum, size, spec};
}

// This is the hot loop. It takes only MAVLink 2 frames that lie so far from both ends of the window
// that no bound needs checking. It advances `at` past the frames that it stores, and returns the
// new end of `out`.
template <class Kernel>
Frame* run_inner(const std::uint8_t*& at, const std::uint8_t* last_start, const MessageTable table,
                 Frame* out, const Frame* out_end) {
  for (; out != out_end && at <= last_start; ++out) {
    // One comparison checks the marker, and that no incompatibility flag but "signed" is set.
    if ((crc::load32(at) & 0xFE00FFU) != v2_marker) break;
    const MessageSpec* spec = table.find(crc::load32(at + 6) >> 8U);
    if (spec == nullptr) break;
    const std::size_t covered = v2_header_size - 1 + at[1];
    const std::uint8_t* checksum = at + 1 + covered;
    if (Kernel::checksum(at + 1, covered, spec->crc_extra) != crc::load16(checksum)) break;
    *out = Frame(at, spec);
    const bool is_signed = at[2] != 0;
    at = checksum + checksum_size;
    if (is_signed) at += signature_size;
  }
  return out;
}

// Fills `frames` with the consecutive valid frames from `offset` on, and returns their number.
template <class Kernel>
std::size_t run_with(Bytes window, std::size_t offset, const MessageTable& table,
                     std::span<Frame> frames) {
  Frame* out = frames.data();
  const Frame* const out_end = out + frames.size();
  while (out != out_end) {
    if (offset >= Kernel::reach && window.size() >= max_frame_size) {
      const std::uint8_t* at = window.data() + offset;
      out = run_inner<Kernel>(at, window.last(max_frame_size).data(), table, out, out_end);
      offset = at - window.data();
      if (out == out_end) break;
    }
    const FrameCheck check = check_with<Kernel>(window, offset, table);
    if (check.status != FrameStatus::valid) break;
    *out++ = Frame(window.data() + offset, check.spec);
    offset += check.size;
  }
  return out - frames.data();
}

}  // namespace mavloom::wire
