#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "autopilot/command/command_target.hpp"
#include "mavloom/autopilot/family.hpp"
#include "mavloom/autopilot/vehicle.hpp"

namespace mavloom::autopilot {
namespace {

constexpr auto implausible_target = Objection::Kind::implausible;

VehicleKind kind_of(const VehicleState& vehicle) {
  if (!vehicle.heartbeat) return VehicleKind::unknown;
  return airframe_of(likely_firmware(*vehicle.heartbeat), vehicle.heartbeat->type).kind;
}

std::optional<double> rise_from_vehicle(const Target& target, const VehicleState& vehicle) {
  if (target.datum == Datum::home && vehicle.height) return *target.height - *vehicle.height;
  const auto altitude = height_from(Datum::sea_level, target, vehicle);
  if (!altitude || !vehicle.position) return std::nullopt;
  return *altitude - vehicle.position->altitude;
}

// ArduPilot and PX4 land where they are, and ArduPilot loiters there, whatever position the command
// gives. A target elsewhere is therefore refused.
Checked<bool> check_is_here(const Target& target, const VehicleState& vehicle) {
  const bool is_loiter = target.role == TargetRole::loiter;
  if (!is_loiter && target.role != TargetRole::landing) return true;
  const Family family = vehicle.heartbeat ? family_of(vehicle.heartbeat->autopilot) : Family::other;
  if (family == Family::other || (is_loiter && family == Family::px4)) return true;
  const bool has_height = is_loiter && target.height;
  if (!target.coordinates && !has_height) return true;
  if (!vehicle.position) return false;
  const double away = std::hypot(
      target.coordinates ? distance_between(vehicle.position->coordinates, *target.coordinates) : 0,
      has_height ? rise_from_vehicle(target, vehicle).value_or(0) : 0);
  if (away <= target_bounds::ignored_distance) return true;
  return object(implausible_target,
                fmt::format("this autopilot ignores the position, and would {} where it is, "
                            "{:.0f} m from there; reposition it first",
                            is_loiter ? "loiter" : "land", away));
}

Checked<bool> check_distance(const Target& target, const VehicleState& vehicle) {
  if (!target.coordinates) return true;
  if (target.coordinates->is_zero()) return object(implausible_target, "the target is 0°N 0°E");
  if (target.role == TargetRole::reference) return true;
  std::vector<double> distances;
  for (const std::optional<GeoPosition>& place : {vehicle.home, vehicle.position}) {
    if (place) distances.push_back(distance_between(place->coordinates, *target.coordinates));
  }
  if (distances.empty()) return false;
  const VehicleKind kind = kind_of(vehicle);
  const double bound = kind == VehicleKind::plane || kind == VehicleKind::unknown
                           ? target_bounds::plane_distance
                           : target_bounds::distance;
  const double nearest = std::ranges::min(distances);
  if (nearest <= bound) return true;
  return object(implausible_target,
                fmt::format("the target is {:.0f} km away, and the bound is {:.0f} km from home or "
                            "the vehicle",
                            nearest / 1000, bound / 1000));
}

Checked<bool> check_height(const Target& target, const VehicleState& vehicle) {
  const VehicleKind kind = kind_of(vehicle);
  const bool is_home = target.role == TargetRole::home;
  const bool is_flown_to = target.role != TargetRole::viewpoint &&
                           target.role != TargetRole::reference && kind != VehicleKind::rover;
  if (!target.height || !(is_flown_to || is_home)) return true;
  const bool is_steered_to =
      target.role == TargetRole::destination || target.role == TargetRole::height;
  if (is_steered_to && *target.height == 0 && target.datum != Datum::sea_level &&
      kind != VehicleKind::submarine) {
    return object(implausible_target, "a height of 0 is on the ground: nan keeps the present one");
  }
  std::vector<double> rises;
  if (target.datum == Datum::terrain) rises.push_back(*target.height);
  for (const auto rise :
       {height_from(Datum::home, target, vehicle), rise_from_vehicle(target, vehicle)}) {
    if (rise) rises.push_back(*rise);
  }
  if (rises.empty()) return false;
  const auto [least, most] = std::ranges::minmax(rises);
  const char* base = target.datum == Datum::terrain ? "the terrain" : "both home and the vehicle";
  const double depth = is_home ? target_bounds::home_depth : target_bounds::depth;
  if (most < -depth && kind != VehicleKind::submarine) {
    return object(implausible_target,
                  fmt::format("the target is {:.0f} m below {}, and the bound is {:.0f} m", -most,
                              base, depth));
  }
  const double bound = is_home ? target_bounds::home_rise : target_bounds::rise;
  if (least <= bound) return true;
  return object(
      implausible_target,
      fmt::format(
          "the target is {:.0f} m above {}, and the bound is {:.0f} m{}", least, base, bound,
          target.datum == Datum::home ? "; a height above sea level needs the frame global" : ""));
}

}  // namespace

Checked<bool> check_bounds(const Target& target, const VehicleState& vehicle) {
  bool is_compared = true;
  for (const auto check : {check_distance, check_height, check_is_here}) {
    Checked<bool> checked = check(target, vehicle);
    if (!checked) return checked;
    is_compared = is_compared && *checked;
  }
  return is_compared;
}

}  // namespace mavloom::autopilot
