#pragma once

#include <cstdint>

#include "sim/geometry.hpp"

namespace mavloom::sim {

/// In milligauss.
inline constexpr Vec3 earth_field{215, 0, 430};

struct GpsReading {
  bool is_new = false;
  bool has_fix = false;
  int satellites = 0;
  double hdop = 0;
  Vec3 position;
  Vec3 velocity;
};

/// All that the autopilot can know.
struct Readings {
  Vec3 rates;
  Vec3 specific_force{0, 0, -gravity};
  Vec3 vibration;  ///< The root mean square of what shakes the accelerometer.
  std::uint32_t clipped_samples = 0;
  Vec3 field = earth_field;
  double height = 0;
  GpsReading gps;
  double voltage = 0;
  double current = 0;
  double board_voltage = 5;
  double seconds_without_rc = 0;

  /// PX4 measures vibration after a filter, so the value is scaled by the ratio of its limit to
  /// ArduPilot's.
  double px4_vibration_metric() const {
    return 4.905 / 30 * std::max({vibration.x, vibration.y, vibration.z});
  }
};

}  // namespace mavloom::sim
