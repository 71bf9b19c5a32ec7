#pragma once

#include <memory>

#include "autopilot/flight/situation.hpp"
#include "mavloom/autopilot/status_tracker.hpp"

namespace mavloom::service {

/// Keeps the situation of one manoeuvre up to date. Its tasks share it.
struct SituationObserver {
  std::shared_ptr<const autopilot::StatusTracker> tracker;
  autopilot::Situation situation;
  bool has_flown = false;

  const autopilot::Situation& refresh(Instant now);

  /// Follows the mission's items. Call it with the frames that come after the last command.
  void take(wire::Frame frame);
};

}  // namespace mavloom::service
