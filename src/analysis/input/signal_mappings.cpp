#include "analysis/input/signal_mappings.hpp"

#include <algorithm>

#include "analysis/flight/signals.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/vibration/vibration.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::analysis {
namespace mappings {
namespace {

// MAVLink fills a field with its largest value where it has no reading.
constexpr double no_reading_16 = UINT16_MAX;
constexpr double no_reading_8 = UINT8_MAX;

constexpr std::uint32_t armed_flag = 128;           // MAV_MODE_FLAG_SAFETY_ARMED
constexpr std::uint32_t compass_sensor = 4;         // MAV_SYS_STATUS_SENSOR_3D_MAG
constexpr std::uint32_t rc_sensor = 0x10000;        // MAV_SYS_STATUS_SENSOR_RC_RECEIVER
constexpr int critical_state = 5;                   // MAV_STATE_CRITICAL
constexpr double undefined_landed_state = 0;        // MAV_LANDED_STATE_UNDEFINED
constexpr double on_ground_state = 1;               // MAV_LANDED_STATE_ON_GROUND
constexpr int px4_armed_state = 2;                  // In vehicle_status.arming_state.
constexpr std::uint32_t ardupilot_rc_failsafe = 2;  // In RCI2.Flags.

using Values = FieldValues;

double if_positive(const Values& v) { return v[0] > 0 ? v[0] : unknown_value; }
double if_not_negative(const Values& v) { return v[0] >= 0 ? v[0] : unknown_value; }
double if_measured(const Values& v) {
  return v[0] > 0 && v[0] != no_reading_16 ? v[0] : unknown_value;
}
double if_given_16(const Values& v) { return v[0] < no_reading_16 ? v[0] : unknown_value; }
double if_given_8(const Values& v) { return v[0] < no_reading_8 ? v[0] : unknown_value; }
double if_percentage(const Values& v) {
  return v[0] >= 0 && v[0] <= percent ? v[0] : unknown_value;
}
double largest(const Values& v) { return std::max({v[0], v[1], v[2]}); }
double is_zero(const Values& v) { return v[0] == 0 ? 1 : 0; }
double is_either_set(const Values& v) { return v[0] != 0 || v[1] != 0 ? 1 : 0; }
template <int Value>
double equals(const Values& v) {
  return v[0] == Value ? 1 : 0;
}

bool has_bits(double flags, std::uint32_t mask) {
  return flags >= 0 && flags < 0x1p32 && (static_cast<std::uint32_t>(flags) & mask) != 0;
}
template <std::uint32_t Mask>
double has_flag(const Values& v) {
  return has_bits(v[0], Mask) ? 1 : 0;
}

// The fields are SYS_STATUS's three masks. A sensor that is absent or disabled has no health.
template <std::uint32_t Mask>
double is_unhealthy(const Values& v) {
  if (!has_bits(v[0], Mask) || !has_bits(v[1], Mask)) return unknown_value;
  return has_bits(v[2], Mask) ? 0 : 1;
}

double magnitude(const Values& v) {
  const double length = std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  return length > 0 ? length : unknown_value;
}
double quaternion_roll(const Values& q) {
  return std::atan2(2 * (q[0] * q[1] + q[2] * q[3]), 1 - 2 * (q[1] * q[1] + q[2] * q[2]));
}
double quaternion_pitch(const Values& q) {
  return std::asin(std::clamp(2 * (q[0] * q[2] - q[3] * q[1]), -1.0, 1.0));
}
double bearing(const Values& v) { return std::atan2(v[1], v[0]); }
double is_off_ground(const Values& v) {
  if (v[0] == undefined_landed_state) return unknown_value;
  return v[0] != on_ground_state ? 1 : 0;
}

constexpr std::string_view q = "q[0] q[1] q[2] q[3]";
constexpr std::string_view q_d = "q_d[0] q_d[1] q_d[2] q_d[3]";
constexpr std::string_view field_ga = "magnetometer_ga[0] magnetometer_ga[1] magnetometer_ga[2]";
constexpr std::string_view sensor_flags =
    "onboard_control_sensors_present onboard_control_sensors_enabled "
    "onboard_control_sensors_health";
constexpr double rad = degrees_per_radian;

// PX4 writes 0 or NaN for a ratio that is not in use.
SignalMapping estimator_ratio(const SignalDefinition& signal, std::string_view variance,
                              std::string_view ratio, std::string_view dataflash,
                              std::string_view ulog) {
  return {&signal,
          {{"EKF_STATUS_REPORT", variance},
           {"ESTIMATOR_STATUS", ratio, 1, if_positive},
           {"XKF4", dataflash},
           {"NKF4", dataflash},
           {"EKF4", dataflash},
           {"estimator_status", ulog, 1, if_positive}},
          InstanceChoice::in_use};
}

SignalMapping gps_reading(const SignalDefinition& signal, FieldMapping tlog, FieldMapping dataflash,
                          std::vector<FieldMapping> ulog) {
  tlog.message = "GPS_RAW_INT";
  SignalMapping mapping{&signal, {tlog, dataflash}, InstanceChoice::in_use};
  for (const std::string_view topic : {"vehicle_gps_position", "sensor_gps"}) {
    for (FieldMapping& way : ulog) {
      way.message = topic;
      mapping.ways.push_back(way);
    }
  }
  return mapping;
}

std::vector<SignalMapping> make_all() {
  SignalMapping compass = estimator_ratio(signals::compass_ratio, "compass_variance", "mag_ratio",
                                          "SM", "mag_test_ratio");
  compass.ways.push_back({"EKF4", "SMX SMY SMZ", 1, largest});
  compass.ways.push_back({"estimator_status", "hdg_test_ratio", 1, if_positive});
  // clang-format off
  return {
    {&signals::armed, {
        {"HEARTBEAT", "base_mode", 1, has_flag<armed_flag>},
        {"STAT", "Armed"},
        {"actuator_armed", "armed"},
        {"vehicle_status", "arming_state", 1, equals<px4_armed_state>}}},
    {&signals::flying, {
        {"EXTENDED_SYS_STATE", "landed_state", 1, is_off_ground},
        {"STAT", "isFlying"},
        {"vehicle_land_detected", "landed", 1, is_zero}}},
    {&signals::roll, {
        {"ATTITUDE", "roll", rad},
        {"ATT", "Roll"},
        {"ANG", "Roll"},
        {"ATTITUDE_QUATERNION", "q1 q2 q3 q4", rad, quaternion_roll},
        {"vehicle_attitude", q, rad, quaternion_roll}}},
    {&signals::pitch, {
        {"ATTITUDE", "pitch", rad},
        {"ATT", "Pitch"},
        {"ANG", "Pitch"},
        {"ATTITUDE_QUATERNION", "q1 q2 q3 q4", rad, quaternion_pitch},
        {"vehicle_attitude", q, rad, quaternion_pitch}}},
    {&signals::target_roll, {
        {"ATTITUDE_TARGET", q, rad, quaternion_roll},
        {"ATT", "DesRoll"},
        {"ATT", "RollIn"},
        {"ANG", "DesRoll"},
        {"vehicle_attitude_setpoint", q_d, rad, quaternion_roll}}},
    {&signals::target_pitch, {
        {"ATTITUDE_TARGET", q, rad, quaternion_pitch},
        {"ATT", "DesPitch"},
        {"ATT", "PitchIn"},
        {"ANG", "DesPitch"},
        {"vehicle_attitude_setpoint", q_d, rad, quaternion_pitch}}},
    {&signals::navigation_roll, {
        {"NAV_CONTROLLER_OUTPUT", "nav_roll"}}},
    {&signals::navigation_pitch, {
        {"NAV_CONTROLLER_OUTPUT", "nav_pitch"}}},
    {&signals::height, {
        {"GLOBAL_POSITION_INT", "relative_alt", 1e-3},
        {"VFR_HUD", "alt"},
        {"CTUN", "Alt"},
        {"POS", "RelHomeAlt"},
        {"POS", "RelAlt"},
        {"CTUN", "BarAlt"},
        {"BARO", "Alt"},
        {"GPS", "RelAlt"},
        {"vehicle_local_position", "z", -1},
        {"vehicle_global_position", "alt"}}},
    {&signals::climb, {
        {"VFR_HUD", "climb"},
        {"GLOBAL_POSITION_INT", "vz", -0.01},
        {"CTUN", "CRt", hundredths_if_integer},
        {"CTUN", "CRate", 0.01},
        {"vehicle_local_position", "vz", -1}}},
    {&signals::throttle, {
        {"VFR_HUD", "throttle"},
        {"CTUN", "ThO", 100},
        {"CTUN", "ThrOut", 0.1},
        {"vehicle_thrust_setpoint", "xyz[2]", -100},
        {"actuator_controls_0", "control[3]", 100}}},
    {&signals::vibration, {
        {"VIBRATION", "vibration_z", 1, first_field, autopilot::Family::px4},
        {"VIBRATION", "vibration_x vibration_y vibration_z", 1, largest},
        {"VIBE", "VibeX VibeY VibeZ", 1, largest},
        {"vehicle_imu_status", "accel_vibration_metric"},
        {"estimator_status", "vibe[2]", 1, if_positive}}},
    {&signals::clip_count, {
        {"VIBRATION", "clipping_0"},
        {"VIBE", "Clip"},
        {"VIBE", "Clip0"},
        {"vehicle_imu_status", "accel_clipping[0] accel_clipping[1] accel_clipping[2]", 1, largest}}},
    estimator_ratio(signals::velocity_ratio, "velocity_variance", "vel_ratio", "SV", "vel_test_ratio"),
    estimator_ratio(signals::position_ratio, "pos_horiz_variance", "pos_horiz_ratio", "SP", "pos_test_ratio"),
    estimator_ratio(signals::height_ratio, "pos_vert_variance", "pos_vert_ratio", "SH", "hgt_test_ratio"),
    compass,
    gps_reading(signals::gps_fix,
        {"", "fix_type"},
        {"GPS", "Status"},
        {{"", "fix_type"}}),
    gps_reading(signals::gps_satellites,
        {"", "satellites_visible", 1, if_given_8},
        {"GPS", "NSats"},
        {{"", "satellites_used"}}),
    gps_reading(signals::gps_hdop,
        {"", "eph", 0.01, if_measured},
        {"GPS", "HDop", 1, if_positive},
        {{"", "hdop", 1, if_positive}}),
    gps_reading(signals::gps_accuracy,
        {"", "h_acc", 1e-3, if_positive},
        {"GPA", "HAcc", 1, if_positive},
        {{"", "eph", 1, if_positive}}),
    gps_reading(signals::gps_latitude,
        {"", "lat", 1e-7},
        {"GPS", "Lat"},
        {{"", "latitude_deg"}, {"", "lat", 1e-7}}),
    gps_reading(signals::gps_longitude,
        {"", "lon", 1e-7},
        {"GPS", "Lng"},
        {{"", "longitude_deg"}, {"", "lon", 1e-7}}),
    gps_reading(signals::ground_speed,
        {"", "vel", 0.01, if_given_16},
        {"GPS", "Spd"},
        {{"", "vel_m_s"}}),
    gps_reading(signals::gps_course,
        {"", "cog", 0.01, if_given_16},
        {"GPS", "GCrs"},
        {{"", "vel_n_m_s vel_e_m_s", rad, bearing}}),
    {&signals::gps_time, {
        {"GPS_RAW_INT", "time_usec", 1e-6, if_positive}}},
    {&signals::battery_voltage, {
        {"SYS_STATUS", "voltage_battery", 1e-3, if_measured},
        {"BATTERY_STATUS", "voltages[0]", 1e-3, if_measured},
        {"BAT", "Volt", 1, if_positive},
        {"CURR", "Volt", hundredths_if_integer, if_positive},
        {"battery_status", "voltage_v", 1, if_positive}}},
    {&signals::battery_current, {
        {"SYS_STATUS", "current_battery", 0.01, if_positive},
        {"BAT", "Curr", 1, if_positive},
        {"CURR", "Curr", hundredths_if_integer, if_positive},
        {"battery_status", "current_a", 1, if_positive}}},
    {&signals::battery_charge, {
        {"SYS_STATUS", "battery_remaining", 1, if_percentage},
        {"BAT", "RemPct", 1, if_percentage},
        {"battery_status", "remaining", 100, if_not_negative}}},
    {&signals::supply, {
        {"POWER_STATUS", "Vcc", 1e-3, if_measured},
        {"HWSTATUS", "Vcc", 1e-3, if_measured},
        {"POWR", "Vcc", 1, if_positive},
        {"CURR", "Vcc", 1e-3, if_positive},
        {"system_power", "voltage5v_v", 1, if_positive},
        {"system_power", "voltage5V_v", 1, if_positive}}},
    {&signals::compass_field, {
        {"RAW_IMU", "xmag ymag zmag", 1, magnitude},
        {"HIGHRES_IMU", "xmag ymag zmag", 1000, magnitude},
        {"SCALED_IMU", "xmag ymag zmag", 1, magnitude},
        {"MAG", "MagX MagY MagZ", 1, magnitude},
        {"vehicle_magnetometer", field_ga, 1000, magnitude},
        {"sensor_combined", field_ga, 1000, magnitude}}},
    {&signals::compass_unhealthy, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<compass_sensor>},
        {"MAG", "Health", 1, is_zero}}},
    {&signals::rc_lost, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<rc_sensor>},
        {"RCI2", "Flags", 1, has_flag<ardupilot_rc_failsafe>},
        {"failsafe_flags", "manual_control_signal_lost"},
        {"vehicle_status", "rc_signal_lost"},
        {"input_rc", "rc_lost rc_failsafe", 1, is_either_set}}},
    {&signals::rc_throttle, {
        {"RC_CHANNELS", "chan3_raw", 1, if_measured},
        {"RCIN", "C3", 1, if_positive},
        {"RCIN", "Chan3", 1, if_positive}}},
    {&signals::link_lost, {
        {"failsafe_flags", "gcs_connection_lost"},
        {"vehicle_status", "gcs_connection_lost"},
        {"vehicle_status", "data_link_lost"}}},
    {&signals::failsafe, {
        {"HEARTBEAT", "system_status", 1, equals<critical_state>},
        {"vehicle_status", "failsafe"}}},
  };
  // clang-format on
}

}  // namespace
}  // namespace mappings

std::span<const SignalMapping> signal_mappings() {
  static const std::vector<SignalMapping> all = mappings::make_all();
  return all;
}

std::vector<std::string> wanted_names() {
  constexpr std::size_t max_dataflash_name_size = 4;
  // These are read by name, not through a mapping: clocks, instances, motors, modes, events and
  // missions.
  std::vector<std::string> names = {"HEARTBEAT",
                                    "SERVO_OUTPUT_RAW",
                                    "MISSION_ITEM",
                                    "MISSION_ITEM_INT",
                                    "MISSION_ITEM_REACHED",
                                    "SYSTEM_TIME.time_boot_ms",
                                    "RCOU",
                                    "EV",
                                    "ERR",
                                    "ARM",
                                    "MODE",
                                    "CMD",
                                    "actuator_motors.control",
                                    "actuator_outputs.output",
                                    "vehicle_status.nav_state",
                                    "mission_result.seq_reached",
                                    "navigator_mission_item",
                                    "estimator_selector_status.primary_instance"};
  const auto add = [&](std::string_view message, std::string_view field) {
    std::string name = std::string(message) + '.' + std::string(field);
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  };
  for (const SignalMapping& mapping : signal_mappings()) {
    for (const FieldMapping& way : mapping.ways) {
      for (const std::string_view field : base::split(way.fields, ' ')) add(way.message, field);
      for (const std::string_view field : {"time_boot_ms", "time_usec"}) add(way.message, field);
      if (way.message.size() > max_dataflash_name_size) continue;
      for (const std::string_view field : instance_fields) add(way.message, field);
      for (const std::string_view field : {"PI", "U"}) add(way.message, field);
    }
  }
  return names;
}

}  // namespace mavloom::analysis
