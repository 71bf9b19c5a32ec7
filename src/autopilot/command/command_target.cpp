#include "autopilot/command/command_target.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mavloom::autopilot {
namespace {

constexpr auto malformed_target = Objection::Kind::malformed;
constexpr std::size_t values_before_position = 4;

bool is_fraction(double value) { return std::isfinite(value) && value != std::trunc(value); }

bool takes_zeros_for_none(msg::MavCmd id, TargetRole role) {
  return role == TargetRole::takeoff || role == TargetRole::landing || role == TargetRole::loiter ||
         role == TargetRole::optional || id == msg::MavCmd::do_set_roi ||
         id == msg::MavCmd::nav_roi;
}

// Catches a position that was given as the first values, where it would mean something else.
Checked<> check_placement(const Command& command) {
  using enum msg::MavCmd;
  if (command.given > values_before_position) return {};
  if (command.id == do_reposition) {
    return object(malformed_target,
                  "reposition takes seven values: reposition -1 1 0 nan LATITUDE LONGITUDE HEIGHT");
  }
  const bool has_two_sizes = command.id == do_orbit || command.id == do_figure_eight;
  if (!has_two_sizes && is_fraction(command.params[0]) && is_fraction(command.params[1])) {
    return object(malformed_target,
                  "a position goes in the last three of seven values: "
                  "0 0 0 nan LATITUDE LONGITUDE HEIGHT");
  }
  return {};
}

Checked<Target> read_height_change(const Command& command, Target target) {
  if (!target.height) {
    return object(malformed_target,
                  fmt::format("it needs a height, as value {}", height_index(command.id) + 1));
  }
  if (command.id != msg::MavCmd::do_change_altitude || std::isnan(command.params[1])) return target;
  constexpr double max_frame = 255;
  const double number = command.params[1];
  const auto datum = number >= 0 && number <= max_frame && !is_fraction(number)
                         ? datum_of(static_cast<msg::MavFrame>(static_cast<int>(number)))
                         : std::nullopt;
  if (!datum || (command.frame && datum != target.datum)) {
    return object(malformed_target,
                  "its second value is the frame: 0 above sea level or 3 above home, and no other "
                  "than the command's own");
  }
  target.datum = *datum;
  return target;
}

Checked<Target> read_new_home(const Command& command, Target target) {
  const double uses_present = command.params[0];
  if (uses_present == 1) return Target{TargetRole::home};
  if (!target.coordinates || !(uses_present == 0 || std::isnan(uses_present))) {
    return object(malformed_target,
                  "say where home is: set_home 1 for where the vehicle is, or "
                  "set_home 0 0 0 0 LATITUDE LONGITUDE HEIGHT");
  }
  // Neither autopilot takes an unset height, so home keeps the altitude that it has.
  return target.height ? target : Target{TargetRole::home, target.coordinates, 0, Datum::home};
}

Checked<Target> read_takeoff(const Command& command, Target target) {
  if (command.given == 1 && !std::isnan(command.params[0])) target.height = command.params[0];
  if (command.given > 1 && command.given < command.params.size()) {
    return object(malformed_target, "give the height alone, as in takeoff 10, or all seven values");
  }
  const bool has_height_elsewhere = command.given > 1 && command.params[0] > 0;
  if (target.height.value_or(0) == 0 && (has_height_elsewhere || command.given == 1)) {
    return object(malformed_target, "a takeoff needs a height: takeoff 0 0 0 0 0 0 10 climbs 10 m");
  }
  if (target.height == 0) target.height.reset();
  if (target.height && *target.height < 0 && target.datum == Datum::home) {
    return object(malformed_target, "a takeoff needs a height above home, such as 10");
  }
  return target;
}

}  // namespace

TargetRole target_role(msg::MavCmd id) {
  using enum msg::MavCmd;
  switch (id) {
    case nav_land_local:
    case nav_takeoff_local:
      return TargetRole::none;
    case do_reposition:
    case do_orbit:
    case do_figure_eight:
    case nav_waypoint:
    case nav_spline_waypoint:
    case nav_arc_waypoint:
    case set_guided_submode_circle:
    case payload_prepare_deploy:
      return TargetRole::destination;
    case nav_takeoff:
    case nav_vtol_takeoff:
      return TargetRole::takeoff;
    case nav_land:
    case nav_vtol_land:
      return TargetRole::landing;
    case nav_loiter_unlim:
      return TargetRole::loiter;
    case nav_roi:
    case do_set_roi:
    case do_set_roi_location:
      return TargetRole::viewpoint;
    case do_set_home:
      return TargetRole::home;
    case do_set_global_origin:
    case external_position_estimate:
      return TargetRole::reference;
    case do_change_altitude:
    case guided_change_altitude:
      return TargetRole::height;
    default:
      return has_position(id) ? TargetRole::optional : TargetRole::none;
  }
}

std::size_t height_index(msg::MavCmd id) { return id == msg::MavCmd::do_change_altitude ? 0 : 6; }

Checked<Target> read_target(const Command& command) {
  Target target{target_role(command.id)};
  if (target.role == TargetRole::reference) target.datum = Datum::sea_level;
  if (command.frame) target.datum = datum_of(*command.frame).value_or(target.datum);
  const double height = command.params[height_index(command.id)];
  if (std::isinf(height)) return object(malformed_target, "its height is not a number");
  if (!std::isnan(height)) target.height = height;
  if (target.role == TargetRole::height) return read_height_change(command, target);

  if (auto placed = check_placement(command); !placed) return tl::unexpected(placed.error());
  const Coordinates at{command.params[4], command.params[5]};
  if (!std::isnan(at.latitude) || !std::isnan(at.longitude)) {
    if (!(std::abs(at.latitude) <= 90 && std::abs(at.longitude) <= 180)) {
      return object(malformed_target,
                    "the position is out of range: give a latitude within 90 degrees and a "
                    "longitude within 180, or neither");
    }
    target.coordinates = at;
  }
  if (target.role == TargetRole::home) return read_new_home(command, target);
  if (takes_zeros_for_none(command.id, target.role)) {
    if (at.is_zero()) target.coordinates.reset();
    if (target.role == TargetRole::takeoff) return read_takeoff(command, target);
    if (!target.coordinates && target.height == 0) target.height.reset();
    if (target.role != TargetRole::viewpoint || (!target.coordinates && !target.height)) {
      return target;
    }
  }
  if (target.role != TargetRole::destination && !target.coordinates) {
    return object(malformed_target, "it needs a position: 0 0 0 0 LATITUDE LONGITUDE HEIGHT");
  }
  // A camera that is given no height looks at the ground, which is taken to be level with home.
  if (target.role == TargetRole::viewpoint && !target.height) {
    return Target{target.role, target.coordinates, 0, Datum::home};
  }
  if (command.id == msg::MavCmd::do_set_global_origin && !target.height) {
    return object(malformed_target, "an origin needs its altitude above sea level, as value 7");
  }
  return target;
}

std::optional<double> height_from(Datum datum, const Target& target, const VehicleState& vehicle) {
  if (!target.height || datum == target.datum) return target.height;
  if (!vehicle.home || datum == Datum::terrain || target.datum == Datum::terrain) return {};
  return *target.height + (datum == Datum::home ? -1 : 1) * vehicle.home->altitude;
}

}  // namespace mavloom::autopilot
