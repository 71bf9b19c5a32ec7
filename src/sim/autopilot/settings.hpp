#pragma once

#include <span>
#include <string_view>

#include "sim/flight_stack.hpp"

namespace mavloom::sim {

/// The parameters, in ArduCopter's units.
struct Settings {
  double speed_cm_s = 800;
  double climb_cm_s = 250;
  double descent_cm_s = 150;
  double landing_cm_s = 70;
  double waypoint_radius_cm = 200;
  double return_height_cm = 1500;
  double takeoff_height_m = 2.5;
  double max_lean_cdeg = 3000;
  double position_gain = 1;
  double angle_gain = 6;
  double rate_gain = 0.06;
  double low_voltage = 10.5;
  double critical_voltage = 9.6;
  /// For these two, 0 is off. ArduPilot returns at 1. PX4 holds at 1, returns at 2 and lands at 3.
  double rc_failsafe = 1;
  double station_failsafe = 0;
  double station_timeout_s = 5;
  double estimator_limit = 0.8;
  double crash_check = 1;
  /// As ArduPilot's ARMING_CHECK: bit 0 is all checks, and each other bit is a group of them.
  double arming_checks = 1;
  /// Stations can read and change these, but no fence is enforced in flight.
  double fence_enable = 0;
  double fence_type = 7;
  double fence_action = 1;
  double fence_radius_m = 300;
  double fence_ceiling_m = 100;
};

Settings default_settings(FlightStack flight_stack);

/// A parameter by which stations see and change a setting.
struct SettingName {
  std::string_view name;
  double Settings::* value;
  double min;
  double max;
  bool is_integer = false;
  double scale = 1;  ///< The setting is the parameter times this.
};

/// What describes the airframe to stations and analysers, and cannot be changed.
struct FixedSetting {
  std::string_view name;
  double value;
  bool is_integer = true;
};

std::span<const SettingName> setting_names(FlightStack flight_stack);
std::span<const FixedSetting> fixed_settings(FlightStack flight_stack);

/// `visit` gets each parameter's name, its value, and whether it is an integer.
template <class Visit>
void for_each_setting(FlightStack flight_stack, const Settings& settings, Visit visit) {
  for (const SettingName& each : setting_names(flight_stack))
    visit(each.name, settings.*each.value / each.scale, each.is_integer);
  for (const FixedSetting& each : fixed_settings(flight_stack))
    visit(each.name, each.value, each.is_integer);
}

}  // namespace mavloom::sim
