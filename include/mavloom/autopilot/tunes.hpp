#pragma once

#include <cstddef>
#include <cstdint>

#include "mavloom/autopilot/family.hpp"

namespace mavloom::autopilot {

/// Which tunes an autopilot can play. It gives no error for one that it ignores or cuts short.
struct TuneSupport {
  bool takes_play_tune_v2 = true;
  std::size_t max_characters = SIZE_MAX;  ///< The message has a limit of its own.
};

constexpr TuneSupport tune_support(Family family) {
  // ArduPilot's AP_ToneAlarm has 100 bytes for the tune and its NUL.
  return family == Family::ardupilot ? TuneSupport{false, 99} : TuneSupport{};
}

}  // namespace mavloom::autopilot
