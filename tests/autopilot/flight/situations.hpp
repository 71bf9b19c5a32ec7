#pragma once

#include <string>

#include "autopilot/flight/situation.hpp"

namespace mavloom::autopilot {

inline constexpr Coordinates test_home{-35.363261, 149.165230};

/// A vehicle that is armed, 50 m above its home.
inline Situation under_way_as(Firmware firmware, VehicleKind kind, std::string mode) {
  Situation now{
      .status = {.firmware = firmware, .kind = kind, .mode = std::move(mode), .armed = true}};
  if (kind != VehicleKind::rover) now.status.in_air = true;
  now.status.home = GeoPosition{test_home, 584};
  now.status.latitude_deg = test_home.latitude;
  now.status.longitude_deg = test_home.longitude;
  now.status.height_m = 50;
  now.status.north_m_s = now.status.east_m_s = now.status.climb_m_s = now.status.ground_speed_m_s =
      0;
  return now;
}

inline Situation parked_as(Firmware firmware, VehicleKind kind, std::string mode) {
  Situation now = under_way_as(firmware, kind, std::move(mode));
  now.status.armed = false;
  if (kind != VehicleKind::rover) now.status.in_air = false;
  now.status.height_m = 0;
  return now;
}

}  // namespace mavloom::autopilot
