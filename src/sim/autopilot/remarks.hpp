#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "mavloom/messages/enums/mav_severity.hpp"
#include "sim/flight_stack.hpp"

namespace mavloom::sim {

/// What the autopilot can report. Each flight stack has its own words for it, or none.
enum class Remark : std::uint8_t {
  armed,
  disarmed_by_command,
  disarmed_after_landing,
  disarmed_when_idle,
  arming_denied,
  disarming_denied,
  check_failed,
  airborne,
  landed,
  mode_refused,
  mode_not_simulated,
  no_mission,
  no_takeoff_item,
  item_reached,
  already_higher,
  rc_lost,
  rc_regained,
  station_lost,
  station_regained,
  battery_low,
  battery_critical,
  position_lost,
  crashed,
  failsafe,
};

struct Words {
  msg::MavSeverity severity = msg::MavSeverity::info;
  std::string_view text;  ///< Empty if nothing is said. "{}" stands for a detail.
};

struct Wording {
  Remark remark;
  Words ardupilot;
  Words px4;
  /// Where PX4 has the event, this is its name, so that the id is the same.
  std::string_view event;
  /// If empty, the event has the words of the text.
  std::string_view event_text;

  const Words& of(FlightStack flight_stack) const {
    return flight_stack == FlightStack::px4 ? px4 : ardupilot;
  }
};

std::span<const Wording> wordings();
const Wording& wording_of(Remark remark);

/// What can keep the aircraft from arming, or from entering a mode.
enum class Check : std::uint8_t { position, rc, battery, level, station, mission, setpoints, mode };

struct CheckWording {
  Check check;
  std::string_view ardupilot;  ///< "{}" stands for the mode.
  std::string_view px4;
  std::string_view event;
};

inline constexpr std::array<CheckWording, 8> check_wordings = {{
    {Check::position, "Need 3D Fix", "No position estimate", "check_modes_global_pos"},
    {Check::rc, "RC not found", "No manual control input", "check_modes_manual_control"},
    {Check::battery, "Battery below minimum arming voltage", "The battery is too low to fly",
     "sim_check_battery"},
    {Check::level, "Leaning", "The aircraft is not level", "sim_check_level"},
    {Check::station, "GCS failsafe on", "No ground station is heard, and NAV_DLL_ACT needs one",
     "check_rc_dl_no_dllink"},
    {Check::mission, "Mode requires mission", "There is no mission", "check_modes_mission"},
    {Check::setpoints, "", "No offboard signal", "check_modes_offboard_signal_lost"},
    {Check::mode, "{} mode not armable", "It cannot be armed in this mode", "sim_check_mode"},
}};

}  // namespace mavloom::sim
