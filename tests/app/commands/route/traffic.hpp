#pragma once

#include <string>

#include "mavloom/messages/attitude.hpp"
#include "support/frames.hpp"

namespace mavloom::test {

inline std::string as_text(wire::Bytes bytes) { return {bytes.begin(), bytes.end()}; }

/// The bytes of a frame that `number` tells from others.
inline std::string attitude(std::uint32_t number, wire::Address source = {1, 1}) {
  const msg::Attitude message{.time_boot_ms = number, .yawspeed = 1};
  return as_text(frame_of(message, source, static_cast<std::uint8_t>(number)).bytes());
}

}  // namespace mavloom::test
