#pragma once

#include "mavloom/autopilot/command.hpp"
#include "sim/geometry.hpp"

namespace mavloom::sim {

/// The places that positions are measured from.
struct Site {
  /// Where the aircraft booted. Local positions start here, and the ground is level with it.
  Place origin;
  Place home = origin;

  Vec3 home_position() const { return origin.way_to(home); }

  /// A position or a height that is not finite is that of `current`.
  Vec3 to_local(const Place& place, autopilot::Datum datum, const Vec3& current) const {
    Vec3 local = origin.way_to(place);
    if (datum == autopilot::Datum::home) local.z = home_position().z - place.altitude;
    if (datum == autopilot::Datum::terrain) local.z = -place.altitude;
    if (!std::isfinite(local.z)) local.z = current.z;
    return std::isfinite(local.x + local.y) ? local : Vec3{current.x, current.y, local.z};
  }
};

}  // namespace mavloom::sim
