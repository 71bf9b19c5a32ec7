#pragma once

#include <optional>

#include "analysis/engine/cause_builder.hpp"

// A motor that stops lets its own corner drop, takes its share of the lift away, and leaves the
// others' torque unopposed, so that the aircraft yaws the way that motor turned. All three begin at
// once.

namespace mavloom::analysis::subjects::motors {

struct MotionSign {
  std::optional<int> motor;  ///< From 0. Empty if the log does not give the frame's layout.
  std::string place;         ///< "rear right", or empty if the motion does not show one.
};

/// Adds the first upset whose motion is that of a lost motor, if there is one.
std::optional<MotionSign> add_motion_sign(const Assessment& assessment, CauseBuilder& builder);

}  // namespace mavloom::analysis::subjects::motors
