#pragma once

#include <cstddef>
#include <vector>

#include "mavloom/wire/checksum.hpp"

namespace mavloom::wire::fixtures {

/// The valid frames of a tlog, as views into it. The log layer's reader is not used, so that the
/// wire layer can be tested and measured alone.
inline std::vector<Frame> recorded_frames(Bytes tlog) {
  constexpr std::size_t stamp_size = 8;
  std::vector<Frame> frames;
  for (std::size_t at = stamp_size; at < tlog.size();) {
    const FrameCheck check = check_frame(tlog, at, builtin_messages(), ChecksumPath::portable);
    const bool valid = check.status == FrameStatus::valid;
    if (valid) frames.emplace_back(&tlog[at], check.spec);
    at += valid ? check.size + stamp_size : 1;
  }
  return frames;
}

}  // namespace mavloom::wire::fixtures
