#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "mavloom/wire/frame.hpp"
#include "mavloom/wire/message_table.hpp"

namespace mavloom::wire {

inline constexpr std::uint16_t crc_start = 0xFFFF;

/// CRC-16/MCRF4XX of `bytes`. Pass an earlier result as `crc` to continue it.
std::uint16_t crc16(Bytes bytes, std::uint16_t crc = crc_start);

/// The ways to compute a frame's checksum. All give the same results.
enum class ChecksumPath : std::uint8_t {
  portable,  ///< Tables, 16 bytes at a time.
  pclmul,    ///< x86-64 carry-less multiplication, 128 bits wide.
  vpclmul,   ///< x86-64 carry-less multiplication, 256 bits wide.
  pmull,     ///< 64-bit ARM polynomial multiplication.
};

/// Whether this processor can run `path`. Where it cannot, asking for it gives `portable`.
bool is_available(ChecksumPath path);
ChecksumPath fastest_checksum_path();

enum class FrameStatus : std::uint8_t {
  valid,
  unknown_id,  ///< The frame is complete, but cannot be checked: it may be noise.
  bad_checksum,
  bad_flags,   ///< An incompatibility flag that we do not know, so its layout is uncertain.
  incomplete,  ///< The window ends before the frame does.
  no_marker,
};

struct FrameCheck {
  FrameStatus status = FrameStatus::no_marker;
  /// The size that the header claims. 0 without a marker, or if the window cuts the header.
  std::uint16_t size = 0;
  /// Null unless the header is whole and its id known.
  const MessageSpec* spec = nullptr;
};

/// Checks whether a valid frame starts at `window[offset]`. It reads nothing outside `window`, and
/// is fastest when that includes the 64 bytes before `offset`: pass a whole file, not a slice.
FrameCheck check_frame(Bytes window, std::size_t offset, const MessageTable& table);
FrameCheck check_frame(Bytes window, std::size_t offset, const MessageTable& table,
                       ChecksumPath path);

/// The CRC_EXTRA with which `frame` would pass its checksum, if there is one. A randomly damaged
/// frame has one in 1 case of 256.
std::optional<std::uint8_t> implied_crc_extra(Frame frame);

}  // namespace mavloom::wire
