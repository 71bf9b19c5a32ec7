#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "log/time/session_timing.hpp"

namespace mavloom::log {

/// What the boot time in a tlog's anchor says about the vehicle's clock.
enum class AnchorVerdict : std::uint8_t {
  believed,  ///< The clock runs on.
  ignored,   ///< The time is false, or its frame was overtaken by others.
  reboot,    ///< The clock has restarted.
  wrap,      ///< The clock's counter has run over.
};

/// Judges `anchors[index]` by the anchors after it. `latest` is the last one that was not ignored,
/// or null.
AnchorVerdict judge_anchor(const Anchor* latest, std::span<const Anchor> anchors,
                           std::size_t index);

}  // namespace mavloom::log
