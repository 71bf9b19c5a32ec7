#pragma once

#include <optional>
#include <variant>

// What a program steers a vehicle by, many times a second. A yaw is clockwise from north, and
// without one the vehicle keeps its heading.
namespace mavloom::autopilot {

/// A place, measured from home. Without a satellite position, it is measured from where the
/// estimator began.
struct Position {
  double north_m = 0;
  double east_m = 0;
  double height_m = 0;
  std::optional<double> yaw_rad{};
};

struct Velocity {
  double north_m_s = 0;
  double east_m_s = 0;
  double climb_m_s = 0;
  std::optional<double> yaw_rad{};
};

/// A velocity along the vehicle's own heading.
struct BodyVelocity {
  double forward_m_s = 0;
  double right_m_s = 0;
  double climb_m_s = 0;
  double yaw_rate_rad_s = 0;
};

struct Attitude {
  double roll_rad = 0;   ///< Positive to the right.
  double pitch_rad = 0;  ///< Positive with the nose up.
  std::optional<double> yaw_rad{};
  /// From 0 to 1. ArduCopter takes none and holds its height, unless its GUID_OPTIONS say so. Every
  /// other vehicle needs one.
  std::optional<double> thrust{};
};

using Setpoint = std::variant<Position, Velocity, BodyVelocity, Attitude>;

}  // namespace mavloom::autopilot
