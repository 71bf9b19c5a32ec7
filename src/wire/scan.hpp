#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/checksum.hpp"
#include "wire/crc.hpp"
#include "wire/routines.hpp"

namespace mavloom::wire {

constexpr bool is_marker(std::uint8_t byte) { return byte == v2_marker || byte == v1_marker; }

/// A frame's size follows from this many bytes: the marker, the length and MAVLink 2's flags.
inline constexpr std::size_t sizing_bytes = 3;

// A `Kernel` has:
//   using Sum = ...;                     // Shaped like crc::TableSum.
//   static constexpr std::size_t reach;  // How far before `data` `checksum` may read.
//   static std::uint16_t checksum(const std::uint8_t* data, std::size_t size, std::uint8_t extra);

// Finishes `check_at` for a frame that claims `size` bytes. It is compiled for each version, so
// that one well-predicted branch is all that tells the versions apart.
template <class Kernel, Version version>
FrameCheck check_sized(Bytes rest, std::size_t size, bool has_reach, const MessageTable& table) {
  constexpr bool v2 = version == Version::v2;
  constexpr std::size_t header_size = v2 ? v2_header_size : v1_header_size;
  const std::uint8_t* data = rest.data();
  const auto find_spec = [&] { return table.find(v2 ? crc::load32(data + 6) >> 8U : data[5]); };
  const auto claimed = static_cast<std::uint16_t>(size);
  // The header is tested second, so that the hot loop stops at one branch wherever a frame is cut.
  if (rest.size() < size) [[unlikely]] {
    if (rest.size() < header_size) return {FrameStatus::incomplete};
    return {FrameStatus::incomplete, claimed, find_spec()};
  }
  const MessageSpec* spec = find_spec();
  if (spec == nullptr) [[unlikely]] {
    return {FrameStatus::unknown_id, claimed};
  }

  const std::size_t covered = header_size - 1 + data[1];
  const std::uint16_t checksum =
      has_reach ? Kernel::checksum(data + 1, covered, spec->crc_extra)
                : crc::of_frame<typename Kernel::Sum>({data + 1, covered}, spec->crc_extra);
  if (checksum != crc::load16(data + 1 + covered)) [[unlikely]] {
    return {FrameStatus::bad_checksum, claimed, spec};
  }
  return {FrameStatus::valid, claimed, spec};
}

// Checks the frame at the start of `rest`. `has_reach` tells whether the `Kernel::reach` bytes
// before it may be read.
template <class Kernel>
FrameCheck check_at(Bytes rest, bool has_reach, const MessageTable& table) {
  if (rest.size() < sizing_bytes) [[unlikely]] {
    return {rest.empty() || is_marker(rest[0]) ? FrameStatus::incomplete : FrameStatus::no_marker};
  }
  if (rest[0] == v2_marker) [[likely]] {
    std::size_t size = v2_header_size + rest[1] + checksum_size;
    if (const std::uint8_t flags = rest[2]; flags != 0) [[unlikely]] {
      if ((flags & signed_flag) != 0) size += signature_size;
      if (flags != signed_flag) return {FrameStatus::bad_flags, static_cast<std::uint16_t>(size)};
    }
    return check_sized<Kernel, Version::v2>(rest, size, has_reach, table);
  }
  if (rest[0] != v1_marker) return {FrameStatus::no_marker};
  const std::size_t size = v1_header_size + rest[1] + checksum_size;
  return check_sized<Kernel, Version::v1>(rest, size, has_reach, table);
}

template <class Kernel>
FrameCheck check_with(Bytes window, std::size_t offset, const MessageTable& table) {
  if (offset >= window.size()) return {FrameStatus::incomplete};
  return check_at<Kernel>(window.subspan(offset), offset >= Kernel::reach, table);
}

// This is the hot loop. `frames` must not be empty. The table is a copy, so that it can stay in
// registers while frames are stored.
template <class Kernel>
Run run_with(Bytes window, std::size_t offset, const MessageTable table, std::span<Frame> frames) {
  const std::uint8_t* at = window.data() + offset;
  const std::uint8_t* const end = window.data() + window.size();
  const auto position = [&] { return static_cast<std::size_t>(at - window.data()); };
  Frame* out = frames.data();
  bool needs_more = false;
  const auto take_frame = [&](Bytes rest, bool has_reach) {
    const FrameCheck check = check_at<Kernel>(rest, has_reach, table);
    if (check.status != FrameStatus::valid) [[unlikely]] {
      needs_more = check.status == FrameStatus::incomplete;
      return false;
    }
    *out++ = Frame(at, check.spec);
    at += check.size;
    return out != frames.data() + frames.size();
  };

  // The start, the middle and the end of the window each have a loop, so that the compiler can drop
  // every test of bounds from the middle one.
  bool goes_on = true;
  while (goes_on && position() < Kernel::reach) goes_on = take_frame({at, end}, false);
  if (window.size() >= max_frame_size) {
    while (goes_on && at <= end - max_frame_size) goes_on = take_frame({at, max_frame_size}, true);
  }
  while (goes_on) goes_on = take_frame({at, end}, true);
  return {position(), static_cast<std::uint32_t>(out - frames.data()), needs_more};
}

}  // namespace mavloom::wire
