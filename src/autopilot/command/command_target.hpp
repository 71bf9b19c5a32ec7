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
  takeoff,      ///< As in the next three, 0 0 means "here" or "none".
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

/// `command` has a role, no local frame, and NaN for each omitted value.
Checked<Target> read_target(const Command& command);

/// Its height from `datum`, if it has one and that can be told.
std::optional<double> height_from(Datum datum, const Target& target, const VehicleState& vehicle);

/// Whether there was something to compare the target with, or why it is implausible.
Checked<bool> check_bounds(const Target& target, const VehicleState& vehicle);

}  // namespace mavloom::autopilot
