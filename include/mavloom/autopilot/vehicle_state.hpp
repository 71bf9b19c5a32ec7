#pragma once

#include <optional>

#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/wire/frame.hpp"

namespace mavloom::autopilot {

struct Coordinates {
  double latitude = 0;  ///< In degrees, as is the next.
  double longitude = 0;

  /// Autopilots and stations alike use 0°N 0°E for "none".
  bool is_zero() const { return latitude == 0 && longitude == 0; }
};

/// The distance along the Earth's surface, in metres.
double distance_between(Coordinates from, Coordinates to);

/// The direction in radians, clockwise from north.
double bearing_between(Coordinates from, Coordinates to);

/// The place that lies some metres north and east of another, for distances of a few kilometres.
Coordinates offset_by(Coordinates from, double north_m, double east_m);

struct GeoPosition {
  Coordinates coordinates;
  double altitude = 0;  ///< In metres above sea level.
};

/// The place that a message gives. It is empty near 0°N 0°E, and for one that is not on Earth.
std::optional<GeoPosition> place_in(const msg::GlobalPositionInt& fix);
std::optional<GeoPosition> place_in(const msg::HomePosition& home);

/// What a vehicle has said of itself, as far as the meaning of a command depends on it.
struct VehicleState {
  std::optional<msg::Heartbeat> heartbeat;
  std::optional<GeoPosition> home;
  std::optional<GeoPosition> position;
  std::optional<double> height;  ///< In metres above home.
  /// It may be armed though `heartbeat` does not say so, as on a high-latency link.
  bool is_arming_in_doubt = false;

  bool is_armed() const;

  /// Updates the state from HEARTBEAT, HOME_POSITION or GLOBAL_POSITION_INT, and ignores any other
  /// frame. A position at 0°N 0°E counts as none.
  void take(wire::Frame frame);
};

}  // namespace mavloom::autopilot
