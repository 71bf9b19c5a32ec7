#pragma once

#include <optional>

#include "mavloom/autopilot/mission_item.hpp"
#include "mavloom/autopilot/status.hpp"
#include "mavloom/base/time.hpp"

namespace mavloom::autopilot {

/// All that is known of a vehicle while a manoeuvre is planned and flown.
struct Situation {
  VehicleStatus status;
  /// When its latest position came. It is the clock of all goals, so old readings prove nothing.
  /// It runs faster for a vehicle whose own clock does.
  Instant time{};
  /// The present time, for what does not rest on its position.
  Instant clock{};
  bool is_taking_off = false;
  bool is_landing = false;
  bool is_beyond_fence = false;

  /// Whether a quadplane hovers in GUIDED, as its Q_GUIDED_MODE says. Otherwise it circles.
  bool hovers_when_guided = false;

  /// The mission as the vehicle numbers it, once it has been read.
  std::optional<MissionItems> mission;
  /// These two count from the start of the manoeuvre.
  std::optional<int> furthest_item;
  std::optional<int> furthest_reached;

  bool is_px4() const { return status.firmware == Firmware::px4; }
  bool is_rover() const { return status.kind == VehicleKind::rover; }
  bool is_plane() const { return status.kind == VehicleKind::plane; }
  bool is_quadplane() const { return status.kind == VehicleKind::vtol && !is_px4(); }
  bool is_on_wings() const { return is_plane() || status.on_wings == true; }

  /// These two are both false while its speed is unknown.
  bool is_at_rest() const;
  bool is_moving() const;
};

}  // namespace mavloom::autopilot
