#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "log/time/anchors.hpp"

namespace mavloom::log {

/// What the boot time in a tlog's anchor says about the vehicle's clock.
enum class AnchorVerdict : std::uint8_t {
  believed,  ///< The clock runs on.
  ignored,   ///< The time is false, or its frame was overtaken by others.
  reboot,    ///< The clock has restarted.
  wrap,      ///< The clock's counter has run over.
};

/// An anchor is judged by this many that follow it, or as many as there are.
inline constexpr std::size_t all_witnesses = 16;

/// Judges `anchors[index]` by the anchors after it. `latest` is the last one that was not ignored,
/// or null. `index` is 0 only for a sender's first anchor.
AnchorVerdict judge_anchor(const Anchor* latest, std::span<const Anchor> anchors,
                           std::size_t index);

}  // namespace mavloom::log
