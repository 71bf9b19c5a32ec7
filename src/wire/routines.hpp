#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mavloom/wire/checksum.hpp"
#include "mavloom/wire/pack.hpp"

#if defined(__x86_64__) && defined(__GNUC__)
#define MAVLOOM_WIRE_X86
#elif defined(__AARCH64EL__) && defined(__linux__) && (!defined(__clang__) || __clang_major__ >= 16)
#define MAVLOOM_WIRE_ARM
#endif

namespace mavloom::wire {

/// What `Routines::run` found. It is small enough to be returned in registers.
struct Run {
  std::size_t end;  ///< The offset after the last frame.
  std::uint32_t frames;
  bool needs_more;  ///< The window holds nothing after the frames, or only the start of another.
};

/// The templates of scan.hpp and pack_v2.hpp, compiled for one `ChecksumPath`.
struct Routines {
  FrameCheck (*check)(Bytes window, std::size_t offset, const MessageTable& table);
  /// Fills `out` with the valid frames that follow each other from `offset`.
  Run (*run)(Bytes window, std::size_t offset, const MessageTable& table, std::span<Frame> out);
  std::size_t (*pack_v2)(std::span<std::uint8_t> out, const Header& header, const MessageSpec& spec,
                         Bytes payload);
};

extern const Routines portable_routines;

/// Null unless `path` is a vector path that this processor can run. Each architecture has its own.
const Routines* vector_routines(ChecksumPath path);

/// The routines of `path`, or the portable ones if this processor cannot run it.
const Routines& routines_for(ChecksumPath path);

extern std::atomic<const Routines*> chosen_routines;
inline const Routines& fastest_routines() {
  return *chosen_routines.load(std::memory_order_relaxed);
}

}  // namespace mavloom::wire
