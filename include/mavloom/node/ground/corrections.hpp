#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mavloom/node/ground.hpp"
#include "mavloom/os/input_stream.hpp"

namespace mavloom::node {

struct SentCorrections {
  std::size_t messages = 0;
  std::uint64_t skipped_bytes = 0;  ///< They were not RTCM 3.
};

/// Sends the RTCM 3 messages of `source` to every vehicle, until it ends or `Ground::cancel` is
/// called. A pipe or a device sets its own pace, and stored data goes at 1,000 bytes a second.
/// Nothing acknowledges corrections, so success says only that they were sent.
///
/// It fails if there was no message, or if a file was cancelled before its end. Errors call the
/// source `name`. It runs the loop, so it cannot be called from a callback.
Result<SentCorrections> send_corrections(Ground& ground, os::InputStream& source,
                                         const std::string& name);

}  // namespace mavloom::node
