#include "analysis/flight/signals.hpp"
#include "analysis/input/signals/mapping_tools.hpp"
#include "analysis/subjects/attitude/attitude.hpp"

namespace mavloom::analysis::mappings {
namespace {

constexpr std::uint32_t armed_flag = 128;     // MAV_MODE_FLAG_SAFETY_ARMED
constexpr double undefined_landed_state = 0;  // MAV_LANDED_STATE_UNDEFINED
constexpr double on_ground_state = 1;         // MAV_LANDED_STATE_ON_GROUND
constexpr int px4_armed_state = 2;            // In vehicle_status.arming_state.

double quaternion_roll(const Values& q) {
  return std::atan2(2 * (q[0] * q[1] + q[2] * q[3]), 1 - 2 * (q[1] * q[1] + q[2] * q[2]));
}
double quaternion_pitch(const Values& q) {
  return std::asin(std::clamp(2 * (q[0] * q[2] - q[3] * q[1]), -1.0, 1.0));
}

double as_bearing(double degrees) {
  constexpr double full_turn_deg = 360;
  return degrees < 0 ? degrees + full_turn_deg : degrees;
}
double bearing_of_degrees(const Values& v) { return as_bearing(v[0]); }
double bearing_of_radians(const Values& v) { return as_bearing(v[0] * rad); }
double quaternion_bearing(const Values& q) {
  return as_bearing(
      rad * std::atan2(2 * (q[0] * q[3] + q[1] * q[2]), 1 - 2 * (q[2] * q[2] + q[3] * q[3])));
}
// ArduPlane logs exactly 0 while it has no target of yaw.
double bearing_unless_blank(const Values& v) {
  return v[0] == 0 ? unknown_value : as_bearing(v[0]);
}

double is_off_ground(const Values& v) {
  if (v[0] == undefined_landed_state) return unknown_value;
  return v[0] != on_ground_state ? 1 : 0;
}

constexpr std::string_view q = "q[0] q[1] q[2] q[3]";
constexpr std::string_view q_d = "q_d[0] q_d[1] q_d[2] q_d[3]";

double horizontal_length(const Values& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1]); }

// The fields say whether it hovers, and whether it is in a transition.
double vtol_state_of_flags(const Values& v) {
  if (v[1] != 0) return 1;
  return v[0] != 0 ? 3 : 4;
}

// ArduPilot puts its base mode into a signed byte, where the flag for armed is the sign. A base
// mode is never 0, so that is a blank.
double is_armed_by_sign(const Values& v) {
  if (v[0] == 0) return unknown_value;
  return v[0] < 0 ? 1 : 0;
}
bool claims_ardupilot(const SessionData& session) {
  return session.report.autopilot == autopilot::Family::ardupilot;
}

bool on_rotorcraft(const SessionData& session) { return session.is_rotorcraft(); }
bool on_hovering(const SessionData& session) { return session.can_hover(); }
bool on_vtol(const SessionData& session) { return session.is_vtol(); }
bool on_plane(const SessionData& session) { return session.has_wings() && !session.is_vtol(); }
// PX4's tiltrotors and tailsitters have no forward drive of their own, and log 0 for it.
bool on_px4_pusher(const SessionData& session) {
  constexpr double standard_vtol = 2;
  return session.is_vtol() && session.parameter({"VT_TYPE"}) == standard_vtol;
}
// PX4 stops a motor by asking for NaN.
double thrust_unless_stopped(const Values& v) { return std::isnan(v[0]) ? 0 : v[0]; }
// Planes and rovers steer for a course, and log a placeholder as their target of yaw.
bool on_yaw_holding(const SessionData& session) {
  return session.can_hover() || session.report.vehicle == autopilot::VehicleKind::submarine;
}
bool on_wingless_yaw_holding(const SessionData& session) {
  return on_yaw_holding(session) && !session.has_wings();
}

constexpr double milli_g = gravity_m_s2 / 1000;

}  // namespace

std::vector<SignalMapping> of_motion() {
  // clang-format off
  return {
    {&signals::armed, {
        {"HEARTBEAT", "base_mode", 1, has_flag<armed_flag>},
        {"HIGH_LATENCY2", "custom0", 1, is_armed_by_sign, claims_ardupilot},
        {"HIGH_LATENCY", "base_mode", 1, has_flag<armed_flag>},
        {"STAT", "Armed"},
        {"actuator_armed", "armed"},
        {"vehicle_status", "arming_state", 1, equals<px4_armed_state>}}},
    {&signals::flying, {
        {"EXTENDED_SYS_STATE", "landed_state", 1, is_off_ground},
        {"HIGH_LATENCY", "landed_state", 1, is_off_ground},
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
    {&signals::yaw, {
        {"ATTITUDE", "yaw", 1, bearing_of_radians},
        {"ATT", "Yaw", 1, bearing_of_degrees},
        {"ANG", "Yaw", 1, bearing_of_degrees},
        {"ATTITUDE_QUATERNION", "q1 q2 q3 q4", 1, quaternion_bearing},
        {"vehicle_attitude", q, 1, quaternion_bearing}}},
    {&signals::target_roll, {
        {"ATTITUDE_TARGET", q, rad, quaternion_roll},
        {"ATT", "DesRoll"},
        {"ATT", "RollIn"},
        {"ANG", "DesRoll"},
        {"CTUN", "NavRoll"},
        {"vehicle_attitude_setpoint", q_d, rad, quaternion_roll}}},
    {&signals::target_pitch, {
        {"ATTITUDE_TARGET", q, rad, quaternion_pitch},
        {"ATT", "DesPitch"},
        {"ATT", "PitchIn"},
        {"ANG", "DesPitch"},
        {"CTUN", "NavPitch"},
        {"vehicle_attitude_setpoint", q_d, rad, quaternion_pitch}}},
    {&signals::target_yaw, {
        {"ATTITUDE_TARGET", q, 1, quaternion_bearing, on_yaw_holding},
        {"ATT", "DesYaw", 1, bearing_unless_blank, on_vtol},
        {"ATT", "DesYaw", 1, bearing_of_degrees, on_wingless_yaw_holding},
        {"ATT", "NavYaw", 1, bearing_of_degrees, on_rotorcraft},
        {"ANG", "DesYaw", 1, bearing_of_degrees, on_yaw_holding},
        {"vehicle_attitude_setpoint", q_d, 1, quaternion_bearing, on_yaw_holding}}},
    {&signals::navigation_roll, {
        {"NAV_CONTROLLER_OUTPUT", "nav_roll"}}},
    {&signals::navigation_pitch, {
        {"NAV_CONTROLLER_OUTPUT", "nav_pitch"}}},
    {&signals::height, {
        {"GLOBAL_POSITION_INT", "relative_alt", 1e-3},
        {"VFR_HUD", "alt"},
        {"HIGH_LATENCY2", "altitude"},
        {"HIGH_LATENCY", "altitude_amsl"},
        {"CTUN", "Alt", 1, first_field, on_wingless},
        {"POS", "RelHomeAlt"},
        {"POS", "RelAlt"},
        {"CTUN", "BarAlt", 1, first_field, on_wingless},
        {"BARO", "Alt"},
        of_old_firmware({"GPS", "RelAlt"}),
        {"vehicle_local_position", "z", -1},
        {"vehicle_global_position", "alt"}}},
    {&signals::climb, {
        {"VFR_HUD", "climb"},
        {"GLOBAL_POSITION_INT", "vz", -0.01},
        {"CTUN", "CRt", hundredths_if_integer},
        {"CTUN", "CRate", 0.01},
        {"vehicle_local_position", "vz", -1}}},
    {&signals::throttle, {
        {"VFR_HUD", "throttle", 1, first_field, on_hovering},
        {"CTUN", "ThO", 100, first_field, on_rotorcraft},
        {"CTUN", "ThrOut", 0.1, first_field, on_rotorcraft},
        {"QTUN", "ThO", 100, first_field, on_vtol},
        {"QTUN", "ThrOut", 100, first_field, on_vtol},
        {"vehicle_thrust_setpoint", "xyz[2]", -100, first_field, on_hovering},
        {"actuator_controls_0", "control[3]", 100, first_field, on_hovering}}},
    {&signals::forward_throttle, {
        {"VFR_HUD", "throttle", 1, first_field, on_winged},
        {"CTUN", "ThO", 1, first_field, on_winged},
        {"CTUN", "ThrOut", 1, first_field, on_winged},
        {"vehicle_thrust_setpoint", "xyz[0]", 100, thrust_unless_stopped, on_px4_pusher},
        {"vehicle_thrust_setpoint", "xyz[0]", 100, first_field, on_plane},
        {"actuator_controls_1", "control[3]", 100, first_field, on_vtol},
        {"actuator_controls_0", "control[3]", 100, first_field, on_plane}}},
    {&signals::vtol_state, {
        {"EXTENDED_SYS_STATE", "vtol_state", 1, if_positive, on_vtol},
        {"vtol_vehicle_status", "vehicle_vtol_state", 1, if_positive},
        {"vtol_vehicle_status", "vtol_in_rw_mode vtol_in_trans_mode", 1, vtol_state_of_flags}}},
    {&signals::roll_rate, {
        {"ATTITUDE", "rollspeed", rad},
        {"IMU", "GyrX", rad},
        {"sensor_combined", "gyro_rad[0]", rad}}},
    {&signals::pitch_rate, {
        {"ATTITUDE", "pitchspeed", rad},
        {"IMU", "GyrY", rad},
        {"sensor_combined", "gyro_rad[1]", rad}}},
    {&signals::yaw_rate, {
        {"ATTITUDE", "yawspeed", rad},
        {"IMU", "GyrZ", rad},
        {"sensor_combined", "gyro_rad[2]", rad}}},
    {&signals::lift, {
        {"HIGHRES_IMU", "zacc", -1},
        {"RAW_IMU", "zacc", -milli_g},
        {"IMU", "AccZ", -1},
        {"sensor_combined", "accelerometer_m_s2[2]", -1}}},
    {&signals::sideways_force, {
        {"HIGHRES_IMU", "xacc yacc", 1, horizontal_length},
        {"IMU", "AccX AccY", 1, horizontal_length},
        {"sensor_combined", "accelerometer_m_s2[0] accelerometer_m_s2[1]", 1, horizontal_length}}},
  };
  // clang-format on
}

}  // namespace mavloom::analysis::mappings
