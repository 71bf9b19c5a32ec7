#pragma once

#include "mavloom/sim/aircraft.hpp"
#include "sim/autopilot/autopilot.hpp"
#include "sim/world/world.hpp"

namespace mavloom::sim {

/// The way behind `Aircraft`, for the rest of this layer and for tests.
struct AircraftInternals {
  static const World& world(const Aircraft& aircraft);
  static const Autopilot& autopilot(const Aircraft& aircraft);
};

inline Place place_of(const StartPoint& point) {
  return {point.latitude, point.longitude, point.altitude};
}

}  // namespace mavloom::sim
