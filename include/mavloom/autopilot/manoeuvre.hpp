#pragma once

#include <optional>
#include <variant>

#include "mavloom/autopilot/vehicle_state.hpp"

// What a vehicle can be told to do, whatever its autopilot and airframe. Heights are above home.
namespace mavloom::autopilot {

/// Arms, in a mode in which the vehicle stays where it is.
struct Arm {};

/// Arms if need be, and climbs.
struct Takeoff {
  double height_m = 0;
};

/// Goes to a place, and hovers, circles or stops there. Without a height it keeps its own.
struct GoTo {
  Coordinates place;
  std::optional<double> height_m;
};

struct ChangeHeight {
  double height_m = 0;
};

/// The speed is through the air for flight on wings, and otherwise over the ground.
struct ChangeSpeed {
  double speed_m_s = 0;
};

/// Hovers, circles or stops where it is, whatever the pilot's throttle.
struct Hold {};

/// Arms if need be, and flies the stored mission from its current item to its end.
struct FlyMission {};

struct ReturnHome {};
struct Land {};

using Manoeuvre =
    std::variant<Arm, Takeoff, GoTo, ChangeHeight, ChangeSpeed, Hold, FlyMission, ReturnHome, Land>;

inline constexpr double fastest_speed_m_s = 150;

/// Flight on wings below this height needs `force`.
inline constexpr double least_height_on_wings_m = 15;

}  // namespace mavloom::autopilot
