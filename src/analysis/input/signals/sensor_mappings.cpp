#include "analysis/flight/signals.hpp"
#include "analysis/input/signals/mapping_tools.hpp"
#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/barometer/barometer.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/processor/processor.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis::mappings {
namespace {

constexpr std::uint32_t compass_sensor = 4;         // MAV_SYS_STATUS_SENSOR_3D_MAG
constexpr std::uint32_t barometer_sensor = 8;       // MAV_SYS_STATUS_SENSOR_ABSOLUTE_PRESSURE
constexpr std::uint32_t airspeed_sensor = 16;       // MAV_SYS_STATUS_SENSOR_DIFFERENTIAL_PRESSURE
constexpr std::uint32_t rc_sensor = 0x10000;        // MAV_SYS_STATUS_SENSOR_RC_RECEIVER
constexpr int critical_state = 5;                   // MAV_STATE_CRITICAL
constexpr std::uint32_t ardupilot_rc_failsafe = 2;  // In RCI2.Flags.

constexpr int max_imus = 4;
constexpr int max_sensors = 3;
constexpr bool thin_standbys = true;

constexpr std::string_view field_ga = "magnetometer_ga[0] magnetometer_ga[1] magnetometer_ga[2]";

double bearing(const Values& v) { return std::atan2(v[1], v[0]); }

// The second field is the type of the fix. Without one, a receiver gives a speed of 0.
double if_with_fix(const Values& v) { return v[1] >= 2 ? if_given_16(v) : unknown_value; }

// This is the standard atmosphere.
double height_at_hectopascals(const Values& v) {
  return v[0] > 0 ? 44'330 * (1 - std::pow(v[0] / 1013.25, 0.190263)) : unknown_value;
}

// PX4 changed the unit from hectopascals to pascals.
double height_at_px4_pressure(const Values& v) {
  constexpr double max_hectopascals = 2000;
  return height_at_hectopascals({v[0] > max_hectopascals ? v[0] / 100 : v[0]});
}

bool on_ardupilot(const SessionData& session) { return !session.is_px4(); }

// ArduPilot also logs estimators that run beside the one that it flies by.
bool flies_by_ekf1(const SessionData& session) { return session.parameter({"AHRS_EKF_USE"}) != 0; }
bool flies_by_ekf3(const SessionData& session) { return session.parameter({"AHRS_EKF_TYPE"}) != 2; }

// PX4 writes 0 or NaN for a ratio that is not in use.
SignalMapping estimator_ratio(const SignalDefinition& signal, std::string_view variance,
                              std::string_view ratio, std::string_view dataflash,
                              std::string_view ulog) {
  return {&signal,
          {{"EKF_STATUS_REPORT", variance},
           {"ESTIMATOR_STATUS", ratio, 1, if_positive},
           {"XKF4", dataflash, 1, first_field, flies_by_ekf3},
           {"NKF4", dataflash},
           {"EKF4", dataflash, 1, first_field, flies_by_ekf1},
           {"estimator_status", ulog, 1, if_positive}}};
}

SignalMapping gps_reading(const SignalDefinition& signal, FieldMapping tlog, FieldMapping dataflash,
                          std::vector<FieldMapping> ulog) {
  tlog.message = "GPS_RAW_INT";
  SignalMapping mapping{&signal, {tlog, dataflash}};
  for (const std::string_view topic : {"vehicle_gps_position", "sensor_gps"}) {
    for (FieldMapping& way : ulog) {
      way.message = topic;
      mapping.ways.push_back(way);
    }
  }
  return mapping;
}

}  // namespace

std::vector<SignalMapping> of_sensors() {
  SignalMapping compass = estimator_ratio(signals::compass_ratio, "compass_variance", "mag_ratio",
                                          "SM", "mag_test_ratio");
  compass.ways.push_back({"EKF4", "SMX SMY SMZ", 1, largest, flies_by_ekf1});
  compass.ways.push_back({"estimator_status", "hdg_test_ratio", 1, if_positive});
  SignalMapping fix =
      gps_reading(signals::gps_fix, {"", "fix_type"}, {"GPS", "Status"}, {{"", "fix_type"}});
  fix.instances = 2;
  // clang-format off
  return {
    {&signals::vibration, {
        {"VIBRATION", "vibration_z", 1, first_field, on_px4},
        {"VIBRATION", "vibration_x vibration_y vibration_z", 1, largest},
        {"VIBE", "VibeX VibeY VibeZ", 1, largest},
        {"vehicle_imu_status", "accel_vibration_metric"},
        as_instance(0, of_old_firmware({"estimator_status", "vibe[2]", 1, if_positive}))}, max_imus},
    {&signals::clip_count, {
        {"VIBRATION", "clipping_0 clipping_1 clipping_2", 1, largest, on_px4, 0},
        {"VIBRATION", "clipping_0"},
        {"VIBRATION", "clipping_1", 1, first_field, on_ardupilot, 1},
        {"VIBRATION", "clipping_2", 1, first_field, on_ardupilot, 2},
        {"VIBE", "Clip"},
        {"VIBE", "Clip0"},
        as_instance(1, {"VIBE", "Clip1"}),
        as_instance(2, {"VIBE", "Clip2"}),
        {"vehicle_imu_status", "accel_clipping[0] accel_clipping[1] accel_clipping[2]", 1, largest}},
        max_imus},
    estimator_ratio(signals::velocity_ratio, "velocity_variance", "vel_ratio", "SV", "vel_test_ratio"),
    estimator_ratio(signals::position_ratio, "pos_horiz_variance", "pos_horiz_ratio", "SP", "pos_test_ratio"),
    estimator_ratio(signals::height_ratio, "pos_vert_variance", "pos_vert_ratio", "SH", "hgt_test_ratio"),
    compass,
    {&signals::lane_ratio, {
        {"XKF4", "SV SP SH SM", 1, largest, flies_by_ekf3},
        {"NKF4", "SV SP SH SM", 1, largest},
        {"estimator_status", "vel_test_ratio pos_test_ratio hgt_test_ratio", 1, largest}},
        max_imus, thin_standbys},
    fix,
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
        {"", "vel fix_type", 0.01, if_with_fix},
        {"GPS", "Spd Status", 1, if_with_fix},
        {{"", "vel_m_s fix_type", 1, if_with_fix}}),
    gps_reading(signals::gps_course,
        {"", "cog", 0.01, if_given_16},
        {"GPS", "GCrs"},
        {{"", "vel_n_m_s vel_e_m_s", rad, bearing}}),
    gps_reading(signals::gps_height,
        {"", "alt", 1e-3},
        {"GPS", "Alt"},
        {{"", "altitude_msl_m"}, {"", "alt", 1e-3}}),
    {&signals::gps_climb, {
        {"GPS", "VZ", -1},
        {"vehicle_gps_position", "vel_d_m_s", -1},
        {"sensor_gps", "vel_d_m_s", -1}}},
    {&signals::barometer_height, {
        {"SCALED_PRESSURE", "press_abs", 1, height_at_hectopascals},
        {"BARO", "Alt"},
        as_instance(0, {"CTUN", "BAlt", 1, first_field, on_wingless}),
        as_instance(0, {"CTUN", "BarAlt", 1, first_field, on_wingless}),
        as_instance(0, {"vehicle_air_data", "baro_alt_meter"}),
        as_instance(0, of_old_firmware({"sensor_combined", "baro_alt_meter"})),
        {"sensor_baro", "pressure", 1, height_at_px4_pressure}},
        max_sensors, thin_standbys},
    {&signals::barometer_unhealthy, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<barometer_sensor>},
        {"BARO", "H", 1, is_zero},
        {"BARO", "Health", 1, is_zero}}},
    {&signals::airspeed, {
        {"VFR_HUD", "airspeed", 1, first_field, on_winged},
        {"ARSP", "Airspeed", 1, first_field, on_winged},
        {"airspeed", "indicated_airspeed_m_s", 1, first_field, on_winged},
        {"airspeed_validated", "indicated_airspeed_m_s", 1, first_field, on_winged}}},
    {&signals::airspeed_unhealthy, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<airspeed_sensor>, on_winged},
        {"ARSP", "H", 1, is_zero},
        {"ARSP", "Health", 1, is_zero}}},
    {&signals::processor_load, {
        {"SYS_STATUS", "load", 0.1, if_positive},
        {"PM", "Load", 0.1, if_positive},
        {"cpuload", "load", 100, if_positive}}},
    {&signals::gps_time, {
        {"GPS_RAW_INT", "time_usec", 1e-6, if_positive}}},
    {&signals::battery_voltage, {
        {"SYS_STATUS", "voltage_battery", 1e-3, if_measured},
        {"BATTERY_STATUS", "voltages[0]", 1e-3, if_measured},
        {"BAT", "Volt", 1, if_positive},
        {"CURR", "Volt", hundredths_if_integer, if_positive},
        {"battery_status", "voltage_v", 1, if_positive}}, max_sensors},
    {&signals::battery_current, {
        {"SYS_STATUS", "current_battery", 0.01, if_positive},
        {"BAT", "Curr", 1, if_positive},
        {"CURR", "Curr", hundredths_if_integer, if_positive},
        {"battery_status", "current_a", 1, if_positive}}, max_sensors},
    {&signals::battery_charge, {
        {"SYS_STATUS", "battery_remaining", 1, if_percentage},
        {"BAT", "RemPct", 1, if_percentage},
        {"battery_status", "remaining", 100, if_not_negative}}, max_sensors},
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
        of_old_firmware({"sensor_combined", field_ga, 1000, magnitude}),
        {"sensor_mag", "x y z", 1000, magnitude}},
        max_sensors, thin_standbys},
    {&signals::compass_unhealthy, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<compass_sensor>},
        {"MAG", "Health", 1, is_zero}}},
    {&signals::rc_lost, {
        {"SYS_STATUS", sensor_flags, 1, is_unhealthy<rc_sensor>},
        {"RCI2", "Flags", 1, has_flag<ardupilot_rc_failsafe>},
        {"failsafe_flags", "manual_control_signal_lost"},
        of_old_firmware({"vehicle_status", "rc_signal_lost"}),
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

}  // namespace mavloom::analysis::mappings
