#include <algorithm>

#include "base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "mavloom/service/command/control.hpp"

namespace mavloom::service {
namespace {

std::vector<FlightMode> px4_modes() {
  const auto mode = [](const char* name, std::uint32_t main, std::uint32_t sub = 0) {
    return FlightMode{name, main << 16U | sub << 24U};
  };
  return {mode("MANUAL", 1),
          mode("ALTITUDE", 2),
          mode("POSITION", 3),
          mode("ORBIT", 3, 1),
          mode("POSITION_SLOW", 3, 2),
          mode("READY", 4, 1),
          mode("TAKEOFF", 4, 2),
          mode("HOLD", 4, 3),
          mode("MISSION", 4, 4),
          mode("RETURN", 4, 5),
          mode("LAND", 4, 6),
          mode("FOLLOW_TARGET", 4, 8),
          mode("PRECISION_LAND", 4, 9),
          mode("VTOL_TAKEOFF", 4, 10),
          mode("ACRO", 5),
          mode("OFFBOARD", 6),
          mode("STABILIZED", 7)};
}

std::string_view ardupilot_mode_enum(msg::MavType type) {
  using enum msg::MavType;
  if (type == ground_rover || type == surface_boat) return "ROVER_MODE";
  if (type == submarine) return "SUB_MODE";
  if (type == antenna_tracker) return "TRACKER_MODE";
  if (type == fixed_wing || (type >= vtol_tailsitter_duorotor && type <= vtol_reserved5)) {
    return "PLANE_MODE";
  }
  constexpr msg::MavType copters[] = {quadrotor,   coaxial,   helicopter,
                                      hexarotor,   octorotor, tricopter,
                                      dodecarotor, decarotor, generic_multirotor};
  // A wrong table would turn one mode's name into another mode.
  return std::ranges::count(copters, type) > 0 ? "COPTER_MODE" : "";
}

std::string squeezed(std::string_view name) {
  std::string letters = base::to_upper(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '.'; });
  return letters;
}

}  // namespace

std::vector<FlightMode> flight_modes(const msg::Heartbeat& heartbeat) {
  if (heartbeat.autopilot == msg::MavAutopilot::px4) return px4_modes();
  std::vector<FlightMode> modes;
  const auto* table = dialect::Dialect::builtin().enumeration(ardupilot_mode_enum(heartbeat.type));
  if (heartbeat.autopilot != msg::MavAutopilot::ardupilotmega || table == nullptr) return modes;
  for (const dialect::EnumEntry& entry : table->entries) {
    modes.push_back({std::string(entry.short_name), static_cast<std::uint32_t>(entry.value)});
  }
  return modes;
}

std::optional<std::uint32_t> find_flight_mode(const msg::Heartbeat& heartbeat,
                                              std::string_view name) {
  if (const auto number = base::integer_between(name, 0, 0xFFFFFFFF)) {
    return static_cast<std::uint32_t>(*number);
  }
  static constexpr std::pair<std::string_view, std::string_view> other_names[] = {
      {"FBWA", "FLYBYWIREA"},    {"FBWB", "FLYBYWIREB"}, {"ALTCTL", "ALTITUDE"},
      {"POSCTL", "POSITION"},    {"LOITER", "HOLD"},     {"AUTOLOITER", "HOLD"},
      {"RTL", "RETURN"},         {"AUTORTL", "RETURN"},  {"AUTO", "MISSION"},
      {"AUTOMISSION", "MISSION"}};
  const std::vector<FlightMode> modes = flight_modes(heartbeat);
  const auto named = [&](std::string_view wanted) -> std::optional<std::uint32_t> {
    for (const FlightMode& mode : modes) {
      if (squeezed(mode.name) == wanted) return mode.custom_mode;
    }
    return std::nullopt;
  };
  const std::string wanted = squeezed(name);
  if (const auto mode = named(wanted)) return mode;
  for (const auto& [other, usual] : other_names) {
    if (other == wanted) return named(usual);
  }
  return std::nullopt;
}

std::string flight_mode_name(const msg::Heartbeat& heartbeat) {
  for (const FlightMode& mode : flight_modes(heartbeat)) {
    if (mode.custom_mode == heartbeat.custom_mode) return mode.name;
  }
  return std::to_string(heartbeat.custom_mode);
}

}  // namespace mavloom::service
