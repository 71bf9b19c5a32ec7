#include "sim/autopilot/settings.hpp"

namespace mavloom::sim {
namespace {

constexpr SettingName ardupilot_settings[] = {
    {"WPNAV_SPEED", &Settings::speed_cm_s, 20, 2000},
    {"WPNAV_SPEED_UP", &Settings::climb_cm_s, 10, 1000},
    {"WPNAV_SPEED_DN", &Settings::descent_cm_s, 10, 500},
    {"LAND_SPEED", &Settings::landing_cm_s, 30, 200, true},
    {"WPNAV_RADIUS", &Settings::waypoint_radius_cm, 50, 1000},
    {"RTL_ALT", &Settings::return_height_cm, 0, 300000, true},
    {"ANGLE_MAX", &Settings::max_lean_cdeg, 1000, 5500, true},
    {"PSC_POSXY_P", &Settings::position_gain, 0.1, 4},
    {"ATC_ANG_RLL_P", &Settings::angle_gain, 0, 30},
    {"ATC_RAT_RLL_P", &Settings::rate_gain, 0, 1},
    {"BATT_LOW_VOLT", &Settings::low_voltage, 0, 20},
    {"BATT_CRT_VOLT", &Settings::critical_voltage, 0, 20},
    {"FS_THR_ENABLE", &Settings::rc_failsafe, 0, 1, true},
    {"FS_GCS_ENABLE", &Settings::station_failsafe, 0, 1, true},
    {"FS_GCS_TIMEOUT", &Settings::station_timeout_s, 2, 120},
    {"FS_EKF_THRESH", &Settings::estimator_limit, 0, 10},
    {"FS_CRASH_CHECK", &Settings::crash_check, 0, 1, true},
    {"ARMING_CHECK", &Settings::arming_checks, 0, 0xFFFFF, true},
    {"FENCE_ENABLE", &Settings::fence_enable, 0, 1, true},
    {"FENCE_TYPE", &Settings::fence_type, 0, 15, true},
    {"FENCE_ACTION", &Settings::fence_action, 0, 5, true},
    {"FENCE_RADIUS", &Settings::fence_radius_m, 30, 10000},
    {"FENCE_ALT_MAX", &Settings::fence_ceiling_m, 10, 1000},
};

constexpr SettingName px4_settings[] = {
    {"MPC_XY_CRUISE", &Settings::speed_cm_s, 0.2, 20, false, 100},
    {"MPC_Z_V_AUTO_UP", &Settings::climb_cm_s, 0.1, 10, false, 100},
    {"MPC_Z_V_AUTO_DN", &Settings::descent_cm_s, 0.1, 5, false, 100},
    {"MPC_LAND_SPEED", &Settings::landing_cm_s, 0.3, 2, false, 100},
    {"NAV_ACC_RAD", &Settings::waypoint_radius_cm, 0.5, 10, false, 100},
    {"RTL_RETURN_ALT", &Settings::return_height_cm, 0, 3000, false, 100},
    {"MIS_TAKEOFF_ALT", &Settings::takeoff_height_m, 1, 1000},
    {"MPC_TILTMAX_AIR", &Settings::max_lean_cdeg, 10, 55, false, 100},
    {"MPC_XY_P", &Settings::position_gain, 0.1, 4},
    {"MC_ROLL_P", &Settings::angle_gain, 0, 30},
    {"MC_ROLLRATE_P", &Settings::rate_gain, 0, 1},
    {"NAV_RCL_ACT", &Settings::rc_failsafe, 0, 3, true},
    {"NAV_DLL_ACT", &Settings::station_failsafe, 0, 3, true},
    {"COM_DL_LOSS_T", &Settings::station_timeout_s, 5, 300, true},
    {"GF_ACTION", &Settings::fence_action, 0, 5, true},
    {"GF_MAX_HOR_DIST", &Settings::fence_radius_m, 0, 10000},
    {"GF_MAX_VER_DIST", &Settings::fence_ceiling_m, 0, 10000},
};

constexpr FixedSetting ardupilot_airframe[] = {{"FRAME_CLASS", 1},
                                               {"FRAME_TYPE", 1},
                                               {"MOT_PWM_MIN", 1000},
                                               {"MOT_PWM_MAX", 2000},
                                               {"MOT_SPIN_MIN", 0.15, false},
                                               {"MOT_SPIN_MAX", 0.95, false},
                                               {"SERVO1_FUNCTION", 33},
                                               {"SERVO2_FUNCTION", 34},
                                               {"SERVO3_FUNCTION", 35},
                                               {"SERVO4_FUNCTION", 36},
                                               {"BATT_CAPACITY", 5200},
                                               {"BATT_MONITOR", 4},
                                               {"BATT_FS_LOW_ACT", 2},
                                               {"BATT_FS_CRT_ACT", 1},
                                               {"GPS_TYPE", 1},
                                               {"GUID_OPTIONS", 0},
                                               {"LOG_BACKEND_TYPE", 1},
                                               {"LOG_BITMASK", 176126}};

constexpr FixedSetting px4_airframe[] = {{"MAV_TYPE", 2},
                                         {"CA_ROTOR_COUNT", 4},
                                         {"BAT1_N_CELLS", 3},
                                         {"BAT1_CAPACITY", 5200, false},
                                         {"BAT_LOW_THR", 0.15, false},
                                         {"COM_LOW_BAT_ACT", 3},
                                         {"SYS_HAS_GPS", 1},
                                         {"SDLOG_MODE", 0},
                                         {"SDLOG_PROFILE", 1}};

}  // namespace

Settings default_settings(FlightStack flight_stack) {
  if (flight_stack != FlightStack::px4) return {};
  return {.rc_failsafe = 2,
          .station_timeout_s = 10,
          .fence_action = 2,
          .fence_radius_m = 0,
          .fence_ceiling_m = 0};
}

std::span<const SettingName> setting_names(FlightStack flight_stack) {
  if (flight_stack == FlightStack::px4) return px4_settings;
  return ardupilot_settings;
}

std::span<const FixedSetting> fixed_settings(FlightStack flight_stack) {
  if (flight_stack == FlightStack::px4) return px4_airframe;
  return ardupilot_airframe;
}

}  // namespace mavloom::sim
