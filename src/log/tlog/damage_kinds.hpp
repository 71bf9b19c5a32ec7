#pragma once

#include <cstddef>
#include <cstdint>

#include "mavloom/wire/frame.hpp"

// What tells frames, console text and noise apart, with stamps or without.

namespace mavloom::log {

inline bool is_frame_marker(std::uint8_t byte) {
  return byte == wire::v1_marker || byte == wire::v2_marker;
}

inline bool is_text_byte(std::uint8_t byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t' ||
         byte == '\x1B';
}

inline bool is_mostly_text(std::size_t letters, std::size_t others) {
  return letters >= 4 && letters >= 9 * others;
}

}  // namespace mavloom::log
