#pragma once

#include "mavloom/autopilot/vehicle_state.hpp"

namespace mavloom::autopilot {

/// Tells from its track whether a plane circles a place, whatever its radius is set to.
class CirclingDetector {
 public:
  /// Takes the next position. Returns whether the plane is circling `centre`.
  bool take(Coordinates centre, Coordinates position);

 private:
  bool has_begun_ = false;
  double bearing_ = 0;
  double swept_ = 0;
  double nearest_ = 0;
  double furthest_ = 0;
};

}  // namespace mavloom::autopilot
