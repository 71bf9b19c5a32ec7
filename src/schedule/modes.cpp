#include "mavloom/schedule/modes.hpp"

#include <array>

namespace mavloom::schedule {
namespace {

// The messages and rates of PX4's modes. Texts and commands are sent as events and not as streams,
// so no mode lists them.
// clang-format off
constexpr ModeStream normal_mode[] = {
    {"HEARTBEAT", 1}, {"ADSB_VEHICLE", 5}, {"ALTITUDE", 1}, {"ATTITUDE", 15},
    {"ATTITUDE_QUATERNION", 10}, {"ATTITUDE_TARGET", 2}, {"AVAILABLE_MODES", 0.3F},
    {"BATTERY_STATUS", 0.5F}, {"CAMERA_IMAGE_CAPTURED", each_sample}, {"CURRENT_MODE", 0.5F},
    {"DISTANCE_SENSOR", 0.5F}, {"EFI_STATUS", 2}, {"ESC_INFO", 1}, {"ESC_STATUS", 1},
    {"ESC_EEPROM", each_sample}, {"ESTIMATOR_STATUS", 0.5F},
    {"ESTIMATOR_SENSOR_FUSION_STATUS", 0.5F}, {"EXTENDED_SYS_STATE", 1},
    {"GIMBAL_DEVICE_ATTITUDE_STATUS", 5}, {"GIMBAL_DEVICE_SET_ATTITUDE", 5},
    {"GIMBAL_MANAGER_SET_PITCHYAW", 5}, {"GIMBAL_MANAGER_STATUS", 0.5F},
    {"GLOBAL_POSITION_SENSOR", 5}, {"GLOBAL_POSITION_INT", 5}, {"GNSS_INTEGRITY", 1},
    {"GPS2_RAW", 1}, {"GPS_GLOBAL_ORIGIN", 1}, {"GPS_RAW_INT", 5}, {"GPS_STATUS", 1},
    {"MANUAL_INPUT_STATUS", 1}, {"HOME_POSITION", 0.5F}, {"HYGROMETER_SENSOR", 0.1F},
    {"LOCAL_POSITION_NED", 1}, {"MOUNT_ORIENTATION", 10}, {"NAV_CONTROLLER_OUTPUT", 1},
    {"OBSTACLE_DISTANCE", 1}, {"OPEN_DRONE_ID_LOCATION", 1}, {"OPEN_DRONE_ID_SYSTEM", 1},
    {"OPEN_DRONE_ID_ARM_STATUS", 1}, {"ORBIT_EXECUTION_STATUS", 2}, {"PING", 0.1F},
    {"POSITION_TARGET_GLOBAL_INT", 1}, {"POSITION_TARGET_LOCAL_NED", 1.5F}, {"RAW_RPM", 2},
    {"RC_CHANNELS", 5}, {"SCALED_PRESSURE", 1}, {"SERVO_OUTPUT_RAW", 1}, {"SYS_STATUS", 1},
    {"TIME_ESTIMATE_TO_TARGET", 1}, {"VFR_HUD", 4}, {"VIBRATION", 0.1F}, {"WIND_COV", 0.5F},
    {"WHEEL_ENCODER", 1}, {"DEBUG", 1}, {"DEBUG_FLOAT_ARRAY", 1}, {"DEBUG_VECT", 1},
    {"NAMED_VALUE_FLOAT", 1}, {"LINK_NODE_STATUS", 1}, {"FIGURE_EIGHT_EXECUTION_STATUS", 5},
    {"FUEL_STATUS", 1},
};
constexpr ModeStream custom_mode[] = {
    {"HEARTBEAT", 1},
};
constexpr ModeStream onboard_mode[] = {
    {"HEARTBEAT", 1}, {"TIMESYNC", 10}, {"CAMERA_TRIGGER", each_sample}, {"HIGHRES_IMU", 50},
    {"LOCAL_POSITION_NED", 30}, {"ATTITUDE", 100}, {"ALTITUDE", 10}, {"DISTANCE_SENSOR", 10},
    {"ESC_INFO", 10}, {"ESC_STATUS", 10}, {"ESC_EEPROM", each_sample}, {"MOUNT_ORIENTATION", 10},
    {"OBSTACLE_DISTANCE", 10}, {"ODOMETRY", 30}, {"ADSB_VEHICLE", 5}, {"ATTITUDE_QUATERNION", 50},
    {"ATTITUDE_TARGET", 10}, {"AVAILABLE_MODES", 0.3F}, {"BATTERY_STATUS", 0.5F},
    {"CAMERA_IMAGE_CAPTURED", each_sample}, {"CURRENT_MODE", 0.5F}, {"EFI_STATUS", 2},
    {"ESTIMATOR_STATUS", 1}, {"ESTIMATOR_SENSOR_FUSION_STATUS", 1}, {"EXTENDED_SYS_STATE", 5},
    {"GIMBAL_DEVICE_ATTITUDE_STATUS", 5}, {"GIMBAL_DEVICE_SET_ATTITUDE", 5},
    {"GIMBAL_MANAGER_SET_PITCHYAW", 5}, {"GIMBAL_MANAGER_STATUS", 0.5F},
    {"GLOBAL_POSITION_INT", 50}, {"GNSS_INTEGRITY", 1}, {"GPS2_RAW", each_sample},
    {"GPS_GLOBAL_ORIGIN", 1}, {"GPS_RAW_INT", each_sample}, {"GPS_STATUS", 1},
    {"MANUAL_INPUT_STATUS", 1}, {"HOME_POSITION", 0.5F}, {"HYGROMETER_SENSOR", 1},
    {"NAV_CONTROLLER_OUTPUT", 10}, {"OPEN_DRONE_ID_LOCATION", 1}, {"OPEN_DRONE_ID_SYSTEM", 1},
    {"OPEN_DRONE_ID_ARM_STATUS", 1}, {"OPTICAL_FLOW_RAD", 10}, {"ORBIT_EXECUTION_STATUS", 5},
    {"PING", 1}, {"POSITION_TARGET_GLOBAL_INT", 10}, {"POSITION_TARGET_LOCAL_NED", 10},
    {"RAW_RPM", 5}, {"RC_CHANNELS", 20}, {"SCALED_PRESSURE", 1}, {"SERVO_OUTPUT_RAW", 10},
    {"SYS_STATUS", 5}, {"SYSTEM_TIME", 1}, {"TIME_ESTIMATE_TO_TARGET", 1}, {"VFR_HUD", 10},
    {"VIBRATION", 0.5F}, {"WIND_COV", 10}, {"WHEEL_ENCODER", 1}, {"DEBUG", 10},
    {"DEBUG_FLOAT_ARRAY", 10}, {"DEBUG_VECT", 10}, {"NAMED_VALUE_FLOAT", 10},
    {"LINK_NODE_STATUS", 1}, {"FIGURE_EIGHT_EXECUTION_STATUS", 5}, {"FUEL_STATUS", 1},
};
constexpr ModeStream osd_mode[] = {
    {"HEARTBEAT", 1}, {"ALTITUDE", 10}, {"ATTITUDE", 25}, {"ATTITUDE_TARGET", 10},
    {"BATTERY_STATUS", 0.5F}, {"ESTIMATOR_STATUS", 1}, {"EXTENDED_SYS_STATE", 1},
    {"GLOBAL_POSITION_INT", 10}, {"GPS_RAW_INT", 1}, {"HOME_POSITION", 0.5F},
    {"HYGROMETER_SENSOR", 0.1F}, {"SCALED_PRESSURE", 1}, {"RC_CHANNELS", 5},
    {"SERVO_OUTPUT_RAW", 1}, {"SYS_STATUS", 5}, {"SYSTEM_TIME", 1}, {"VFR_HUD", 25},
    {"VIBRATION", 0.5F}, {"WIND_COV", 2},
};
constexpr ModeStream config_mode[] = {
    {"HEARTBEAT", 1}, {"TIMESYNC", 10}, {"CAMERA_TRIGGER", each_sample}, {"LOCAL_POSITION_NED", 30},
    {"DISTANCE_SENSOR", 10}, {"MOUNT_ORIENTATION", 10}, {"ODOMETRY", 30}, {"ADSB_VEHICLE", 5},
    {"ALTITUDE", 10}, {"ATTITUDE", 50}, {"ATTITUDE_QUATERNION", 50}, {"ATTITUDE_TARGET", 8},
    {"AVAILABLE_MODES", 0.3F}, {"BATTERY_STATUS", 0.5F}, {"CAMERA_IMAGE_CAPTURED", each_sample},
    {"CURRENT_MODE", 0.5F}, {"EFI_STATUS", 10}, {"ESC_INFO", 10}, {"ESC_STATUS", 10},
    {"ESC_EEPROM", each_sample}, {"ESTIMATOR_STATUS", 5}, {"ESTIMATOR_SENSOR_FUSION_STATUS", 1},
    {"EXTENDED_SYS_STATE", 2}, {"GLOBAL_POSITION_INT", 10}, {"GNSS_INTEGRITY", 1},
    {"GPS2_RAW", each_sample}, {"GPS_GLOBAL_ORIGIN", 1}, {"GPS_RAW_INT", each_sample},
    {"GPS_STATUS", 1}, {"GIMBAL_DEVICE_ATTITUDE_STATUS", 5}, {"GIMBAL_MANAGER_STATUS", 0.5F},
    {"HIGHRES_IMU", 50}, {"HOME_POSITION", 0.5F}, {"HYGROMETER_SENSOR", 1}, {"MAG_CAL_REPORT", 1},
    {"MANUAL_CONTROL", 5}, {"MANUAL_INPUT_STATUS", 1}, {"NAV_CONTROLLER_OUTPUT", 10},
    {"OPEN_DRONE_ID_LOCATION", 1}, {"OPEN_DRONE_ID_SYSTEM", 1}, {"OPEN_DRONE_ID_ARM_STATUS", 1},
    {"OPTICAL_FLOW_RAD", 10}, {"ORBIT_EXECUTION_STATUS", 5}, {"PING", 1},
    {"POSITION_TARGET_GLOBAL_INT", 10}, {"RAW_RPM", 5}, {"RC_CHANNELS", 10}, {"SCALED_IMU", 25},
    {"SCALED_IMU2", 25}, {"SCALED_IMU3", 25}, {"SCALED_PRESSURE", 1}, {"SCALED_PRESSURE2", 1},
    {"SERVO_OUTPUT_RAW", 20}, {"SYS_STATUS", 1}, {"SYSTEM_TIME", 1}, {"TIME_ESTIMATE_TO_TARGET", 1},
    {"VFR_HUD", 20}, {"VIBRATION", 2.5F}, {"WIND_COV", 10}, {"WHEEL_ENCODER", 1}, {"DEBUG", 50},
    {"DEBUG_FLOAT_ARRAY", 50}, {"DEBUG_VECT", 50}, {"NAMED_VALUE_FLOAT", 50},
    {"LINK_NODE_STATUS", 1}, {"FIGURE_EIGHT_EXECUTION_STATUS", 5}, {"FUEL_STATUS", 2},
};
constexpr ModeStream iridium_mode[] = {
    {"HIGH_LATENCY2", 0.015F},
};
constexpr ModeStream minimal_mode[] = {
    {"HEARTBEAT", 1}, {"ALTITUDE", 0.5F}, {"ATTITUDE", 10}, {"EXTENDED_SYS_STATE", 0.1F},
    {"GLOBAL_POSITION_INT", 5}, {"GPS_RAW_INT", 0.5F}, {"MANUAL_INPUT_STATUS", 1},
    {"HOME_POSITION", 0.1F}, {"NAMED_VALUE_FLOAT", 1}, {"RC_CHANNELS", 0.5F}, {"SYS_STATUS", 0.1F},
    {"VFR_HUD", 1}, {"LINK_NODE_STATUS", 1},
};
constexpr ModeStream extvision_mode[] = {
    {"HEARTBEAT", 1}, {"HIGHRES_IMU", each_sample}, {"TIMESYNC", 10},
    {"CAMERA_TRIGGER", each_sample}, {"LOCAL_POSITION_NED", 30}, {"ATTITUDE", 20}, {"ALTITUDE", 10},
    {"DISTANCE_SENSOR", 10}, {"MOUNT_ORIENTATION", 10}, {"OBSTACLE_DISTANCE", 10}, {"ODOMETRY", 30},
    {"ADSB_VEHICLE", 5}, {"ATTITUDE_TARGET", 2}, {"AVAILABLE_MODES", 0.3F},
    {"BATTERY_STATUS", 0.5F}, {"CAMERA_IMAGE_CAPTURED", each_sample}, {"CURRENT_MODE", 0.5F},
    {"ESTIMATOR_STATUS", 1}, {"EXTENDED_SYS_STATE", 1}, {"GLOBAL_POSITION_INT", 5}, {"GPS2_RAW", 1},
    {"GPS_GLOBAL_ORIGIN", 1}, {"GPS_RAW_INT", 1}, {"HOME_POSITION", 0.5F}, {"HYGROMETER_SENSOR", 1},
    {"SCALED_PRESSURE", 1}, {"NAV_CONTROLLER_OUTPUT", 1.5F}, {"OPTICAL_FLOW_RAD", 1},
    {"ORBIT_EXECUTION_STATUS", 5}, {"PING", 0.1F}, {"POSITION_TARGET_GLOBAL_INT", 1.5F},
    {"POSITION_TARGET_LOCAL_NED", 1.5F}, {"RC_CHANNELS", 5}, {"SERVO_OUTPUT_RAW", 1},
    {"SYS_STATUS", 5}, {"VFR_HUD", 4}, {"VIBRATION", 0.5F}, {"WIND_COV", 1}, {"DEBUG", 1},
    {"DEBUG_FLOAT_ARRAY", 1}, {"DEBUG_VECT", 1}, {"NAMED_VALUE_FLOAT", 1}, {"LINK_NODE_STATUS", 1},
    {"FIGURE_EIGHT_EXECUTION_STATUS", 2}, {"FUEL_STATUS", 1},
};
constexpr ModeStream extvisionmin_mode[] = {
    {"HEARTBEAT", 1}, {"TIMESYNC", 10}, {"CAMERA_TRIGGER", each_sample}, {"LOCAL_POSITION_NED", 30},
    {"ATTITUDE", 20}, {"ALTITUDE", 10}, {"DISTANCE_SENSOR", 10}, {"MOUNT_ORIENTATION", 10},
    {"OBSTACLE_DISTANCE", 10}, {"ODOMETRY", 30}, {"ADSB_VEHICLE", 5}, {"ATTITUDE_TARGET", 2},
    {"AVAILABLE_MODES", 0.3F}, {"BATTERY_STATUS", 0.5F}, {"CAMERA_IMAGE_CAPTURED", each_sample},
    {"CURRENT_MODE", 0.5F}, {"ESTIMATOR_STATUS", 1}, {"EXTENDED_SYS_STATE", 1},
    {"GLOBAL_POSITION_INT", 5}, {"GPS2_RAW", 1}, {"GPS_GLOBAL_ORIGIN", 1}, {"GPS_RAW_INT", 1},
    {"HOME_POSITION", 0.5F}, {"HYGROMETER_SENSOR", 1}, {"SCALED_PRESSURE", 1},
    {"NAV_CONTROLLER_OUTPUT", 1.5F}, {"OPTICAL_FLOW_RAD", 1}, {"ORBIT_EXECUTION_STATUS", 5},
    {"PING", 0.1F}, {"POSITION_TARGET_GLOBAL_INT", 1.5F}, {"POSITION_TARGET_LOCAL_NED", 1.5F},
    {"RC_CHANNELS", 5}, {"SERVO_OUTPUT_RAW", 1}, {"SYS_STATUS", 5}, {"VFR_HUD", 4},
    {"VIBRATION", 0.5F}, {"WIND_COV", 1}, {"DEBUG", 1}, {"DEBUG_FLOAT_ARRAY", 1}, {"DEBUG_VECT", 1},
    {"NAMED_VALUE_FLOAT", 1}, {"LINK_NODE_STATUS", 1}, {"FIGURE_EIGHT_EXECUTION_STATUS", 2},
    {"FUEL_STATUS", 1},
};
constexpr ModeStream gimbal_mode[] = {
    {"HEARTBEAT", 1}, {"AUTOPILOT_STATE_FOR_GIMBAL_DEVICE", 20}, {"GIMBAL_DEVICE_SET_ATTITUDE", 20},
    {"GIMBAL_MANAGER_SET_PITCHYAW", 20},
};
constexpr ModeStream onboard_low_bandwidth_mode[] = {
    {"HEARTBEAT", 1}, {"TIMESYNC", 10}, {"CAMERA_TRIGGER", each_sample}, {"LOCAL_POSITION_NED", 30},
    {"ATTITUDE", 20}, {"ATTITUDE_QUATERNION", 20}, {"ALTITUDE", 10}, {"DISTANCE_SENSOR", 10},
    {"MOUNT_ORIENTATION", 10}, {"OBSTACLE_DISTANCE", 10}, {"GIMBAL_DEVICE_ATTITUDE_STATUS", 5},
    {"GIMBAL_MANAGER_STATUS", 0.5F}, {"GIMBAL_DEVICE_SET_ATTITUDE", 5},
    {"GIMBAL_MANAGER_SET_PITCHYAW", 5}, {"ESC_INFO", 1}, {"ESC_STATUS", 5},
    {"ESC_EEPROM", each_sample}, {"ADSB_VEHICLE", 5}, {"ATTITUDE_TARGET", 2},
    {"AVAILABLE_MODES", 0.3F}, {"BATTERY_STATUS", 0.5F}, {"CAMERA_IMAGE_CAPTURED", each_sample},
    {"CURRENT_MODE", 0.5F}, {"ESTIMATOR_STATUS", 1}, {"ESTIMATOR_SENSOR_FUSION_STATUS", 1},
    {"EXTENDED_SYS_STATE", 1}, {"GLOBAL_POSITION_SENSOR", 10}, {"GLOBAL_POSITION_INT", 10},
    {"GPS_GLOBAL_ORIGIN", 1}, {"GNSS_INTEGRITY", 1}, {"GPS2_RAW", each_sample},
    {"GPS_RAW_INT", each_sample}, {"MANUAL_INPUT_STATUS", 1}, {"HOME_POSITION", 0.5F},
    {"NAV_CONTROLLER_OUTPUT", 1.5F}, {"OPEN_DRONE_ID_LOCATION", 1}, {"OPEN_DRONE_ID_SYSTEM", 1},
    {"OPEN_DRONE_ID_ARM_STATUS", 1}, {"OPTICAL_FLOW_RAD", 1}, {"ORBIT_EXECUTION_STATUS", 5},
    {"PING", 0.1F}, {"POSITION_TARGET_GLOBAL_INT", 1.5F}, {"POSITION_TARGET_LOCAL_NED", 1.5F},
    {"RAW_RPM", 5}, {"RC_CHANNELS", 20}, {"SERVO_OUTPUT_RAW", 1}, {"SYS_STATUS", 5},
    {"SYSTEM_TIME", 2}, {"TIME_ESTIMATE_TO_TARGET", 1}, {"VFR_HUD", 4}, {"VIBRATION", 0.5F},
    {"WIND_COV", 1}, {"DEBUG", 1}, {"DEBUG_FLOAT_ARRAY", 1}, {"DEBUG_VECT", 1},
    {"NAMED_VALUE_FLOAT", 1}, {"FIGURE_EIGHT_EXECUTION_STATUS", 5}, {"FUEL_STATUS", 1},
};
constexpr ModeStream uavionix_mode[] = {
    {"HEARTBEAT", 1}, {"UAVIONIX_ADSB_OUT_CFG", 0.1F}, {"UAVIONIX_ADSB_OUT_DYNAMIC", 5},
};
constexpr ModeStream low_bandwidth_mode[] = {
    {"HEARTBEAT", 1}, {"CAMERA_TRIGGER", 2}, {"LOCAL_POSITION_NED", 1}, {"ATTITUDE_QUATERNION", 4},
    {"ALTITUDE", 1}, {"DISTANCE_SENSOR", 1}, {"MOUNT_ORIENTATION", 2}, {"OBSTACLE_DISTANCE", 2},
    {"GIMBAL_DEVICE_ATTITUDE_STATUS", 5}, {"GIMBAL_MANAGER_STATUS", 0.5F},
    {"GIMBAL_DEVICE_SET_ATTITUDE", 2}, {"GIMBAL_MANAGER_SET_PITCHYAW", 2}, {"ESC_INFO", 1},
    {"ESC_STATUS", 1}, {"ESC_EEPROM", each_sample}, {"ADSB_VEHICLE", 1}, {"ATTITUDE_TARGET", 0.5F},
    {"AVAILABLE_MODES", 0.3F}, {"BATTERY_STATUS", 1}, {"CAMERA_IMAGE_CAPTURED", 2},
    {"CURRENT_MODE", 0.5F}, {"ESTIMATOR_STATUS", 1}, {"ESTIMATOR_SENSOR_FUSION_STATUS", 1},
    {"EXTENDED_SYS_STATE", 0.5F}, {"GLOBAL_POSITION_INT", 2}, {"GLOBAL_POSITION_SENSOR", 2},
    {"GPS_GLOBAL_ORIGIN", 0.1F}, {"GPS2_RAW", 1}, {"GPS_RAW_INT", 1}, {"MANUAL_INPUT_STATUS", 1},
    {"HOME_POSITION", 0.5F}, {"NAV_CONTROLLER_OUTPUT", 0.1F}, {"OPTICAL_FLOW_RAD", 0.1F},
    {"ORBIT_EXECUTION_STATUS", 1}, {"PING", 0.1F}, {"POSITION_TARGET_GLOBAL_INT", 0.5F},
    {"POSITION_TARGET_LOCAL_NED", 0.5F}, {"RAW_RPM", 2}, {"RC_CHANNELS", 1},
    {"SERVO_OUTPUT_RAW", 0.1F}, {"SYS_STATUS", 0.5F}, {"SYSTEM_TIME", 0.5F},
    {"TIME_ESTIMATE_TO_TARGET", 0.5F}, {"VFR_HUD", 4}, {"VIBRATION", 0.1F}, {"WIND_COV", 0.1F},
    {"FIGURE_EIGHT_EXECUTION_STATUS", 0.5F},
};
constexpr ModeStream distance_sensor_mode[] = {
    {"HEARTBEAT", 1}, {"DISTANCE_SENSOR", each_sample}, {"DEBUG", 1}, {"DEBUG_FLOAT_ARRAY", 1},
    {"DEBUG_VECT", 1}, {"NAMED_VALUE_FLOAT", 1},
};

// The members of ArduPilot's groups, for all its vehicles together.
constexpr std::string_view raw_sensors_group[] = {
    "RAW_IMU", "SCALED_IMU2", "SCALED_IMU3", "SCALED_PRESSURE", "SCALED_PRESSURE2",
    "SCALED_PRESSURE3", "AIRSPEED",
};
constexpr std::string_view extended_status_group[] = {
    "SYS_STATUS", "POWER_STATUS", "MCU_STATUS", "MEMINFO", "MISSION_CURRENT", "GPS_RAW_INT",
    "GPS_RTK", "GPS2_RAW", "GPS2_RTK", "NAV_CONTROLLER_OUTPUT", "FENCE_STATUS",
    "POSITION_TARGET_GLOBAL_INT", "NAMED_VALUE_FLOAT",
};
constexpr std::string_view rc_channels_group[] = {
    "SERVO_OUTPUT_RAW", "RC_CHANNELS", "RC_CHANNELS_RAW",
};
constexpr std::string_view raw_controller_group[] = {
    "RC_CHANNELS_SCALED",
};
constexpr std::string_view position_group[] = {
    "GLOBAL_POSITION_INT", "LOCAL_POSITION_NED",
};
constexpr std::string_view extra1_group[] = {
    "ATTITUDE", "SIMSTATE", "AHRS2", "RPM", "AOA_SSA", "PID_TUNING", "DEEPSTALL",
    "ESC_TELEMETRY_1_TO_4", "ESC_TELEMETRY_5_TO_8", "ESC_TELEMETRY_9_TO_12",
    "ESC_TELEMETRY_13_TO_16", "ESC_TELEMETRY_17_TO_20", "ESC_TELEMETRY_21_TO_24",
    "ESC_TELEMETRY_25_TO_28", "ESC_TELEMETRY_29_TO_32", "WHEEL_DISTANCE", "GENERATOR_STATUS",
    "WINCH_STATUS", "EFI_STATUS", "HYGROMETER_SENSOR",
};
constexpr std::string_view extra2_group[] = {
    "VFR_HUD",
};
constexpr std::string_view extra3_group[] = {
    "AHRS", "WIND", "RANGEFINDER", "WATER_DEPTH", "DISTANCE_SENSOR", "SYSTEM_TIME",
    "TERRAIN_REPORT", "TERRAIN_REQUEST", "BATTERY_STATUS", "GIMBAL_DEVICE_ATTITUDE_STATUS",
    "OPTICAL_FLOW", "MAG_CAL_REPORT", "MAG_CAL_PROGRESS", "EKF_STATUS_REPORT", "VIBRATION",
};
constexpr std::string_view adsb_group[] = {
    "ADSB_VEHICLE", "AIS_VESSEL",
};
// clang-format on

constexpr std::array all_modes = {
    LinkMode{"normal", normal_mode},
    LinkMode{"custom", custom_mode},
    LinkMode{"onboard", onboard_mode},
    LinkMode{"osd", osd_mode},
    LinkMode{"magic", custom_mode},
    LinkMode{"config", config_mode},
    LinkMode{"iridium", iridium_mode, LinkMode::Bandwidth::high_latency},
    LinkMode{"minimal", minimal_mode},
    LinkMode{"extvision", extvision_mode},
    LinkMode{"extvisionmin", extvisionmin_mode},
    LinkMode{"gimbal", gimbal_mode},
    LinkMode{"onboard_low_bandwidth", onboard_low_bandwidth_mode},
    LinkMode{"uavionix", uavionix_mode},
    LinkMode{"low_bandwidth", low_bandwidth_mode, LinkMode::Bandwidth::low},
    LinkMode{"distance_sensor", distance_sensor_mode},
};

constexpr std::array all_groups = {
    StreamGroup{"RAW_SENSORS", "RAW_SENS", 1, raw_sensors_group},
    StreamGroup{"EXTENDED_STATUS", "EXT_STAT", 2, extended_status_group},
    StreamGroup{"RC_CHANNELS", "RC_CHAN", 3, rc_channels_group},
    StreamGroup{"RAW_CONTROLLER", "RAW_CTRL", 4, raw_controller_group},
    StreamGroup{"POSITION", "POSITION", 6, position_group},
    StreamGroup{"EXTRA1", "EXTRA1", 10, extra1_group},
    StreamGroup{"EXTRA2", "EXTRA2", 11, extra2_group},
    StreamGroup{"EXTRA3", "EXTRA3", 12, extra3_group},
    StreamGroup{"ADSB", "ADSB", 0, adsb_group},
};

}  // namespace

std::span<const LinkMode> px4_modes() { return all_modes; }

const LinkMode* find_px4_mode(std::string_view name) {
  if (name == "camera") name = "onboard";
  for (const LinkMode& mode : all_modes) {
    if (mode.name == name) return &mode;
  }
  return nullptr;
}

std::span<const StreamGroup> ardupilot_groups() { return all_groups; }

}  // namespace mavloom::schedule
