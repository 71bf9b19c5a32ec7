#include "mavloom/autopilot/mission_commands.hpp"

#include <algorithm>

namespace mavloom::autopilot {
namespace {

// The vehicles that fly a command, as bits.
constexpr unsigned by_copter = 1;
constexpr unsigned by_plane = 2;
constexpr unsigned by_quadplane = 4;
constexpr unsigned by_rover = 8;
constexpr unsigned by_px4_rotors = 16;
constexpr unsigned by_px4_plane = 32;
constexpr unsigned by_px4_vtol = 64;
constexpr unsigned by_px4_rover = 128;
constexpr unsigned by_arduplane = by_plane | by_quadplane;
constexpr unsigned by_ardupilot = by_copter | by_arduplane | by_rover;
constexpr unsigned by_aircraft =
    by_copter | by_arduplane | by_px4_rotors | by_px4_plane | by_px4_vtol;
constexpr unsigned by_hovering = by_copter | by_quadplane | by_px4_rotors | by_px4_vtol;
constexpr unsigned by_all = by_aircraft | by_rover | by_px4_rover;

struct MissionCommandRow {
  msg::MavCmd command;
  Movement movement;
  unsigned flown_by;
};

// From `start_command` of ArduPilot 4.7's vehicles, and PX4 1.18's check of feasibility. It has
// every navigation command that any of them flies, and the actions that only some airframes have.
constexpr MissionCommandRow mission_command_rows[] = {
    {msg::MavCmd::nav_waypoint, Movement::waypoint, by_all},
    {msg::MavCmd::nav_spline_waypoint, Movement::waypoint, by_copter},
    {msg::MavCmd::nav_loiter_unlim, Movement::endless_loiter, by_all},
    {msg::MavCmd::nav_loiter_time, Movement::loiter, by_all},
    {msg::MavCmd::nav_loiter_turns, Movement::loiter, by_ardupilot},
    {msg::MavCmd::nav_loiter_to_alt, Movement::loiter, by_aircraft},
    {msg::MavCmd::nav_return_to_launch, Movement::return_home, by_all},
    {msg::MavCmd::nav_takeoff, Movement::takeoff, by_aircraft},
    {msg::MavCmd::nav_land, Movement::landing, by_aircraft},
    {msg::MavCmd::nav_vtol_takeoff, Movement::takeoff, by_hovering},
    {msg::MavCmd::nav_vtol_land, Movement::landing, by_hovering},
    {msg::MavCmd::nav_payload_place, Movement::loiter, by_copter | by_quadplane},
    {msg::MavCmd::nav_continue_and_change_alt, Movement::none, by_arduplane},
    // A glider waits in this while a balloon lifts it.
    {msg::MavCmd::nav_altitude_wait, Movement::takeoff, by_arduplane},
    {msg::MavCmd::nav_guided_enable, Movement::none, by_copter | by_rover},
    {msg::MavCmd::nav_delay, Movement::none, by_all},
    {msg::MavCmd::nav_roi, Movement::none, by_all},
    {msg::MavCmd::nav_set_yaw_speed, Movement::none, by_rover},
    {msg::MavCmd::nav_attitude_time, Movement::none, by_copter},
    {msg::MavCmd::condition_yaw, Movement::none, by_copter},
    {msg::MavCmd::do_vtol_transition, Movement::none, by_quadplane | by_px4_vtol},
    {msg::MavCmd::do_inverted_flight, Movement::none, by_arduplane},
    {msg::MavCmd::do_set_reverse, Movement::none, by_rover},
};

const MissionCommandRow* mission_command_row(msg::MavCmd command) {
  const auto* row = std::ranges::find(mission_command_rows, command, &MissionCommandRow::command);
  return row == std::end(mission_command_rows) ? nullptr : row;
}

unsigned flier_bit(Firmware firmware, VehicleKind kind) {
  if (firmware == Firmware::copter) return by_copter;
  if (firmware == Firmware::rover) return by_rover;
  if (firmware == Firmware::plane) return kind == VehicleKind::vtol ? by_quadplane : by_plane;
  if (firmware != Firmware::px4) return 0;
  if (kind == VehicleKind::multicopter || kind == VehicleKind::helicopter) return by_px4_rotors;
  if (kind == VehicleKind::plane) return by_px4_plane;
  if (kind == VehicleKind::vtol) return by_px4_vtol;
  return kind == VehicleKind::rover ? by_px4_rover : 0;
}

}  // namespace

Movement movement_of(msg::MavCmd command) {
  const MissionCommandRow* row = mission_command_row(command);
  return row == nullptr ? Movement::none : row->movement;
}

VehicleKind kind_in_missions(Firmware firmware, msg::MavType type) {
  const VehicleKind kind = airframe_of(firmware, type).kind;
  const bool claims_vtol =
      type >= msg::MavType::vtol_tailsitter_duorotor && type <= msg::MavType::vtol_reserved5;
  return kind == VehicleKind::plane && claims_vtol ? VehicleKind::vtol : kind;
}

bool ignores_in_mission(Firmware firmware, VehicleKind kind, msg::MavCmd command) {
  const unsigned flier = flier_bit(firmware, kind);
  if (flier == 0) return false;
  const MissionCommandRow* row = mission_command_row(command);
  return row == nullptr ? command <= msg::MavCmd::nav_last : (row->flown_by & flier) == 0;
}

bool needs_takeoff_item(Firmware firmware) {
  return firmware == Firmware::copter || firmware == Firmware::plane;
}

bool needs_takeoff_first(Firmware firmware) { return firmware == Firmware::px4; }

bool flies_to_takeoff_position(Firmware firmware) { return firmware == Firmware::px4; }

bool reads_zero_position_as_here(Firmware firmware) {
  return firmware != Firmware::px4 && firmware != Firmware::unknown;
}

bool reads_zero_height_as_present(Firmware firmware) { return firmware == Firmware::copter; }

}  // namespace mavloom::autopilot
