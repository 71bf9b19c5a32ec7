#pragma once

#include <string_view>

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
  double rc_failsafe = 1;
  double station_failsafe = 0;
  double estimator_limit = 0.8;
  double crash_check = 1;
};

struct SettingName {
  std::string_view name;
  double Settings::* value;
  double min;
  double max;
};

inline constexpr SettingName setting_names[] = {
    {"WPNAV_SPEED", &Settings::speed_cm_s, 20, 2000},
    {"WPNAV_SPEED_UP", &Settings::climb_cm_s, 10, 1000},
    {"WPNAV_SPEED_DN", &Settings::descent_cm_s, 10, 500},
    {"LAND_SPEED", &Settings::landing_cm_s, 30, 200},
    {"WPNAV_RADIUS", &Settings::waypoint_radius_cm, 50, 1000},
    {"RTL_ALT", &Settings::return_height_cm, 0, 300000},
    {"MIS_TAKEOFF_ALT", &Settings::takeoff_height_m, 1, 1000},
    {"ANGLE_MAX", &Settings::max_lean_cdeg, 1000, 5500},
    {"PSC_POSXY_P", &Settings::position_gain, 0.1, 4},
    {"ATC_ANG_RLL_P", &Settings::angle_gain, 0, 30},
    {"ATC_RAT_RLL_P", &Settings::rate_gain, 0, 1},
    {"BATT_LOW_VOLT", &Settings::low_voltage, 0, 20},
    {"BATT_CRT_VOLT", &Settings::critical_voltage, 0, 20},
    {"FS_THR_ENABLE", &Settings::rc_failsafe, 0, 1},
    {"FS_GCS_ENABLE", &Settings::station_failsafe, 0, 1},
    {"FS_EKF_THRESH", &Settings::estimator_limit, 0, 10},
    {"FS_CRASH_CHECK", &Settings::crash_check, 0, 1},
};

/// What describes the airframe to stations and analysers, and cannot be changed.
struct FixedSetting {
  std::string_view name;
  double value;
};

inline constexpr FixedSetting fixed_settings[] = {
    {"FRAME_CLASS", 1},      {"FRAME_TYPE", 1},       {"MOT_PWM_MIN", 1000},
    {"MOT_PWM_MAX", 2000},   {"MOT_SPIN_MIN", 0.15},  {"MOT_SPIN_MAX", 0.95},
    {"SERVO1_FUNCTION", 33}, {"SERVO2_FUNCTION", 34}, {"SERVO3_FUNCTION", 35},
    {"SERVO4_FUNCTION", 36}, {"BATT_CAPACITY", 5200}};

template <class Visit>
void for_each_setting(const Settings& settings, Visit visit) {
  for (const SettingName& each : setting_names) visit(each.name, settings.*each.value);
  for (const FixedSetting& each : fixed_settings) visit(each.name, each.value);
}

}  // namespace mavloom::sim
