#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "mavloom/autopilot/command_preparation.hpp"

namespace mavloom::autopilot {

/// What the position and the height of a command are for.
enum class TargetRole : std::uint8_t {
  none,         ///< It has neither, or has them in metres by definition.
  destination,  ///< The vehicle goes there.
  takeoff,      ///< For this and the next three, the position 0, 0 means "here" or "none".
  landing,
  loiter,
  optional,
  viewpoint,  ///< A camera looks there.
  home,
  reference,  ///< It tells the estimator where something is, above sea level by definition.
  height,     ///< The vehicle changes its height alone.
};

/// Where a command leads, as its sender meant it.
struct Target {
  TargetRole role = TargetRole::none;
  std::optional<Coordinates> coordinates;
  std::optional<double> height;
  Datum datum = Datum::home;
};

inline tl::unexpected<Objection> object(Objection::Kind kind, std::string message) {
  return tl::unexpected<Objection>(Objection{kind, std::move(message)});
}

TargetRole target_role(msg::MavCmd id);

/// Which parameter holds the height.
std::size_t height_index(msg::MavCmd id);

/// Reads the target of a command. The command must have a role, no local frame, and NaN for each
/// omitted value.
Checked<Target> read_target(const Command& command);

/// The target's height above `datum`, if it has a height and that can be converted.
std::optional<double> height_from(Datum datum, const Target& target, const VehicleState& vehicle);

/// Objects to an implausible target. Otherwise it returns whether the vehicle had reported enough
/// for every check to be made.
Checked<bool> check_bounds(const Target& target, const VehicleState& vehicle);

}  // namespace mavloom::autopilot
