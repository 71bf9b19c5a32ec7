#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/checksum.hpp"
#include "wire/crc.hpp"

namespace mavloom::wire {

constexpr bool is_marker(std::uint8_t byte) { return byte == v2_marker || byte == v1_marker; }

/// The entry points of one `ChecksumPath`. Each is a template below, compiled with a `Kernel`:
///
///   static constexpr std::size_t reach;  // How far before `data` it may read.
///   static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra);
struct Scanner {
  FrameCheck (*check)(Bytes window, std::size_t offset, const MessageTable& table);
  /// Fills `out` with the valid frames that follow each other from `offset`; returns their number.
  std::size_t (*run)(Bytes window, std::size_t offset, const MessageTable& table,
                     std::span<Frame> out);
};

/// Null if this processor cannot run `path`.
const Scanner* vector_scanner(ChecksumPath path);
const Scanner& scanner_for(ChecksumPath path);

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
  const std::uint16_t checksum = offset >= Kernel::reach
                                     ? Kernel::checksum(data + 1, covered, spec->crc_extra)
                                     : crc::of_frame({data + 1, covered}, spec->crc_extra);
  const bool passes = checksum == crc::load16(data + 1 + covered);
  return {passes ? FrameStatus::valid : FrameStatus::bad_checksum, size, spec};
}

template <class Kernel>
std::size_t run_with(Bytes window, std::size_t offset, const MessageTable& shared_table,
                     std::span<Frame> out) {
  const MessageTable table = shared_table;  // A copy stays in registers.
  std::size_t count = 0;
  for (; count < out.size(); ++count) {
    const FrameCheck check = check_with<Kernel>(window, offset, table);
    if (check.status != FrameStatus::valid) break;
    out[count] = Frame(window.data() + offset, check.spec);
    offset += check.size;
  }
  return count;
}

}  // namespace mavloom::wire
