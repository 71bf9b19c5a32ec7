#include "mavloom/autopilot/vehicle_state.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace mavloom::autopilot {
namespace {

constexpr double earth_radius_m = 6'371'000;
constexpr double radians_per_degree = std::numbers::pi / 180;
// Before its first fix, ArduPilot reports its drift as a position near 0°N 0°E, which is open sea.
constexpr double unplaced_within_deg = 0.05;
constexpr double millimetres_per_m = 1000;

std::optional<GeoPosition> reported_place(std::int32_t latitude_e7, std::int32_t longitude_e7,
                                          std::int32_t altitude_mm) {
  const Coordinates at{latitude_e7 / 1e7, longitude_e7 / 1e7};
  const bool is_unplaced = std::hypot(at.latitude, at.longitude) < unplaced_within_deg;
  if (is_unplaced || std::abs(at.latitude) > 90 || std::abs(at.longitude) > 180) return {};
  return GeoPosition{at, altitude_mm / millimetres_per_m};
}

}  // namespace

double distance_between(Coordinates from, Coordinates to) {
  const auto haversine = [](double degrees) {
    return (1 - std::cos(degrees * radians_per_degree)) / 2;
  };
  const double narrowing =
      std::cos(from.latitude * radians_per_degree) * std::cos(to.latitude * radians_per_degree);
  const double share =
      haversine(to.latitude - from.latitude) + narrowing * haversine(to.longitude - from.longitude);
  return 2 * earth_radius_m * std::asin(std::sqrt(std::clamp(share, 0.0, 1.0)));
}

double bearing_between(Coordinates from, Coordinates to) {
  const double east = std::remainder(to.longitude - from.longitude, 360);
  return std::atan2(east * std::cos(from.latitude * radians_per_degree),
                    to.latitude - from.latitude);
}

Coordinates offset_by(Coordinates from, double north_m, double east_m) {
  constexpr double metres_per_degree = earth_radius_m * radians_per_degree;
  const double east = east_m / metres_per_degree / std::cos(from.latitude * radians_per_degree);
  return {from.latitude + north_m / metres_per_degree, std::remainder(from.longitude + east, 360)};
}

std::optional<GeoPosition> place_in(const msg::GlobalPositionInt& fix) {
  return reported_place(fix.lat, fix.lon, fix.alt);
}

std::optional<GeoPosition> place_in(const msg::HomePosition& home) {
  return reported_place(home.latitude, home.longitude, home.altitude);
}

bool VehicleState::is_armed() const {
  return heartbeat && has(heartbeat->base_mode, msg::MavModeFlag::safety_armed);
}

void VehicleState::take(wire::Frame frame) {
  if (const auto beat = frame.as<msg::Heartbeat>()) {
    heartbeat = *beat;
  } else if (const auto base = frame.as<msg::HomePosition>()) {
    home = place_in(*base);
  } else if (const auto fix = frame.as<msg::GlobalPositionInt>()) {
    position = place_in(*fix);
    height = fix->relative_alt / millimetres_per_m;
  }
}

}  // namespace mavloom::autopilot
