#pragma once

#include <memory>
#include <optional>

#include "autopilot/flight/situation.hpp"
#include "mavloom/autopilot/status_tracker.hpp"

namespace mavloom::service {

/// Keeps the situation of one manoeuvre up to date. Its tasks share it.
struct SituationObserver {
  std::shared_ptr<const autopilot::StatusTracker> tracker;
  autopilot::Situation situation;
  bool has_flown = false;
  /// How far the vehicle's clock was ahead of ours with the first position, and has gained since.
  std::optional<Duration> first_clock_offset{};
  Duration clock_gain{};

  const autopilot::Situation& refresh(Instant now);

  /// Follows the mission's items. Call it with the frames that come after the last command.
  void take(wire::Frame frame);

 private:
  Instant time_of_position();
};

}  // namespace mavloom::service
