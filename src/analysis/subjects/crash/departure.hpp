#pragma once

#include <optional>
#include <vector>

#include "analysis/flight/flight_signals.hpp"

// The first tenths of a second of a rotorcraft's upset. After them the controller's answer and the
// tumble itself hide what began it.

namespace mavloom::analysis::subjects::crash {

/// What turned the aircraft.
enum class Push : std::uint8_t {
  unbidden,   ///< Its commands did not, as far as they are logged.
  commanded,  ///< Its motors were told to, by the pilot or by a controller with a wrong estimate.
  collision,  ///< A blow came first.
  throttle_cut,  ///< Its motors were idling, so that nothing held it level.
  ground,        ///< It was at the ground.
};

struct Departure {
  double onset = 0;
  Push push = Push::unbidden;
  /// By how much each rate changed, in degrees a second: to the right, nose up, and nose right.
  double roll = 0;
  double pitch = 0;
  double yaw = 0;
  /// The share of the lift that its commands would have given, and did not. It may be unknown.
  double lost_lift = 0;
  std::vector<Evidence> evidence;

  /// The side that dropped, clockwise from the nose.
  double bearing_deg() const { return std::atan2(roll, -pitch) * degrees_per_radian; }
};

/// Empty if the rates are logged too slowly, or the upset did not begin with a sudden turn.
std::optional<Departure> find_departure(const FlightSignals& flight, double upset_begin);

}  // namespace mavloom::analysis::subjects::crash
