#include "sim/link/telemetry.hpp"

#include <limits>

#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/attitude_quaternion.hpp"
#include "mavloom/messages/attitude_target.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/ekf_status_report.hpp"
#include "mavloom/messages/estimator_status.hpp"
#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/nav_controller_output.hpp"
#include "mavloom/messages/position_target_global_int.hpp"
#include "mavloom/messages/power_status.hpp"
#include "mavloom/messages/raw_imu.hpp"
#include "mavloom/messages/rc_channels.hpp"
#include "mavloom/messages/servo_output_raw.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/system_time.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/messages/vibration.hpp"

namespace mavloom::sim {
namespace {

/// A number that rounds, and saturates, into whatever field it is given to.
struct Saturated {
  double value;

  template <class Field>
    requires std::is_arithmetic_v<Field>
  operator Field() const {
    using Limits = std::numeric_limits<Field>;
    if constexpr (Limits::is_integer) {
      return static_cast<Field>(
          std::clamp<double>(std::round(value), Limits::min(), Limits::max()));
    }
    return static_cast<Field>(value);
  }
};

std::uint64_t boot_us(const Autopilot& a) { return std::llround(a.seconds_since_boot() * 1e6); }
std::uint32_t boot_ms(const Autopilot& a) { return static_cast<std::uint32_t>(boot_us(a) / 1000); }
double compass_heading(double angle) { return std::fmod(degrees(angle) + 360, 360); }

msg::Attitude attitude_message(const Autopilot& a) {
  const Rotation& q = a.estimate().attitude;
  const Vec3& rates = a.readings().rates;
  return {boot_ms(a),         Saturated{q.roll()}, Saturated{q.pitch()}, Saturated{q.yaw()},
          Saturated{rates.x}, Saturated{rates.y},  Saturated{rates.z}};
}

msg::AttitudeQuaternion quaternion_message(const Autopilot& a) {
  const Rotation& q = a.estimate().attitude;
  const Vec3& rates = a.readings().rates;
  return {boot_ms(a),       Saturated{q.w},     Saturated{q.v.x},   Saturated{q.v.y},
          Saturated{q.v.z}, Saturated{rates.x}, Saturated{rates.y}, Saturated{rates.z}};
}

msg::AttitudeTarget target_message(const Autopilot& a) {
  const Control& c = a.control();
  return {.time_boot_ms = boot_ms(a),
          .q = {Saturated{c.attitude.w}, Saturated{c.attitude.v.x}, Saturated{c.attitude.v.y},
                Saturated{c.attitude.v.z}},
          .body_roll_rate = Saturated{c.rates.x},
          .body_pitch_rate = Saturated{c.rates.y},
          .body_yaw_rate = Saturated{c.rates.z},
          .thrust = Saturated{c.throttle}};
}

msg::NavControllerOutput navigation_message(const Autopilot& a) {
  const Rotation& target = a.control().attitude;
  const Vec3 way = a.guidance().target() - a.estimate().position;
  return {.nav_roll = Saturated{degrees(target.roll())},
          .nav_pitch = Saturated{degrees(target.pitch())},
          .nav_bearing = Saturated{degrees(target.yaw())},
          .target_bearing = Saturated{compass_heading(way.bearing())},
          .wp_dist = Saturated{way.flat().length()},
          .alt_error = Saturated{a.guidance().is_landing() ? 0 : -way.z}};
}

msg::GlobalPositionInt position_message(const Autopilot& a) {
  const Estimate& e = a.estimate();
  const Place place = a.place();
  return {boot_ms(a),
          Saturated{place.latitude * 1e7},
          Saturated{place.longitude * 1e7},
          Saturated{place.altitude * 1000},
          Saturated{a.height_above_home() * 1000},
          Saturated{e.velocity.x * 100},
          Saturated{e.velocity.y * 100},
          Saturated{e.velocity.z * 100},
          Saturated{std::floor(compass_heading(e.attitude.yaw()) * 100)}};
}

msg::LocalPositionNed local_position_message(const Autopilot& a) {
  const Estimate& e = a.estimate();
  return {boot_ms(a),
          Saturated{e.position.x},
          Saturated{e.position.y},
          Saturated{e.position.z},
          Saturated{e.velocity.x},
          Saturated{e.velocity.y},
          Saturated{e.velocity.z}};
}

msg::ServoOutputRaw motors_message(const Autopilot& a) {
  return {static_cast<std::uint32_t>(boot_us(a)),
          0,
          a.motor_pulse_us(0),
          a.motor_pulse_us(1),
          a.motor_pulse_us(2),
          a.motor_pulse_us(3)};
}

msg::RcChannels rc_message(const Autopilot& a) {
  if (!a.has_rc()) return {.time_boot_ms = boot_ms(a)};
  return {.time_boot_ms = boot_ms(a),
          .chancount = 4,
          .chan1_raw = 1500,
          .chan2_raw = 1500,
          .chan3_raw = 1500,
          .chan4_raw = 1500,
          .rssi = 200};
}

msg::Vibration vibration_message(const Autopilot& a) {
  const Readings& r = a.readings();
  // PX4 puts its one metric of the accelerometer in the third field.
  if (a.is_px4()) return {boot_us(a), 0, 0, Saturated{r.px4_vibration_metric()}, r.clipped_samples};
  return {boot_us(a), Saturated{r.vibration.x}, Saturated{r.vibration.y}, Saturated{r.vibration.z},
          r.clipped_samples};
}

// The two autopilots' flags agree in the bits used here.
template <class Flags>
Flags estimator_flags(const Autopilot& a) {
  using enum msg::EkfStatusFlags;
  return static_cast<Flags>(attitude | velocity_vert | pos_vert_abs |
                            (a.estimate().has_position
                                 ? velocity_horiz | pos_horiz_rel | pos_horiz_abs |
                                       pred_pos_horiz_rel | pred_pos_horiz_abs
                                 : const_pos_mode));
}

msg::EkfStatusReport ekf_message(const Autopilot& a) {
  const Estimate::Ratios& r = a.estimate().ratios;
  return {estimator_flags<msg::EkfStatusFlags>(a), Saturated{r.velocity}, Saturated{r.position},
          Saturated{r.height}, Saturated{r.compass}};
}

msg::EstimatorStatus estimator_message(const Autopilot& a) {
  const Estimate::Ratios& r = a.estimate().ratios;
  return {boot_us(a),
          estimator_flags<msg::EstimatorStatusFlags>(a),
          Saturated{r.velocity},
          Saturated{r.position},
          Saturated{r.height},
          Saturated{r.compass}};
}

msg::GpsRawInt gps_message(const Autopilot& a) {
  const GpsReading& gps = a.readings().gps;
  const Place place = a.site().origin.moved(gps.position);
  return {boot_us(a),
          gps.has_fix ? msg::GpsFixType::type_3d_fix : msg::GpsFixType::no_fix,
          Saturated{place.latitude * 1e7},
          Saturated{place.longitude * 1e7},
          Saturated{place.altitude * 1000},
          Saturated{gps.hdop * 100},
          UINT16_MAX,
          Saturated{gps.velocity.flat().length() * 100},
          Saturated{std::floor(compass_heading(gps.velocity.bearing()) * 100)},
          static_cast<std::uint8_t>(gps.satellites)};
}

// ArduPilot looks at the mode only when it is asked to arm.
bool passes_checks(const Autopilot& a) {
  return std::ranges::all_of(a.arming_obstacles(), [&](const CheckWording& each) {
    return each.check == Check::mode && !a.is_px4();
  });
}

msg::SysStatus status_message(const Autopilot& a) {
  using enum msg::MavSysStatusSensor;
  const Readings& r = a.readings();
  const auto present = sensor_3d_gyro | sensor_3d_accel | sensor_3d_mag | absolute_pressure | gps |
                       motor_outputs | rc_receiver | ahrs | battery | prearm_check;
  auto healthy = present;
  for (const auto& [part, is_healthy] :
       {std::pair(gps, r.gps.has_fix), std::pair(rc_receiver, a.has_rc()),
        std::pair(ahrs, a.estimate().has_position),
        std::pair(battery, r.voltage >= a.settings.low_voltage),
        std::pair(prearm_check, a.is_armed() || passes_checks(a))}) {
    if (!is_healthy) healthy = healthy & ~part;
  }
  // PX4 shows its checks only among the bits of health.
  const auto enabled =
      a.is_px4() || a.settings.arming_checks == 0 ? present & ~prearm_check : present;
  return {a.is_px4() ? enabled : present,
          enabled,
          a.is_px4() ? healthy : healthy & enabled,
          0,
          Saturated{r.voltage * 1000},
          Saturated{r.current * 100},
          Saturated{a.charge() * 100}};
}

msg::BatteryStatus battery_message(const Autopilot& a) {
  msg::BatteryStatus status{.temperature = INT16_MAX,
                            .current_battery = Saturated{a.readings().current * 100},
                            .current_consumed = Saturated{a.used_mah()},
                            .energy_consumed = -1,
                            .battery_remaining = Saturated{a.charge() * 100}};
  status.voltages.fill(UINT16_MAX);
  status.voltages[0] = Saturated{a.readings().voltage * 1000};
  return status;
}

msg::VfrHud hud_message(const Autopilot& a) {
  const Estimate& e = a.estimate();
  const Saturated speed{e.velocity.flat().length()};
  return {speed,
          speed,
          Saturated{std::floor(compass_heading(e.attitude.yaw()))},
          Saturated{a.control().throttle * 100},
          Saturated{a.place().altitude},
          Saturated{-e.velocity.z}};
}

msg::RawImu imu_message(const Autopilot& a) {
  const Readings& r = a.readings();
  const Vec3 force = r.specific_force * (1000 / gravity);
  const Vec3 rates = r.rates * 1000;
  return {boot_us(a),           Saturated{force.x},  Saturated{force.y}, Saturated{force.z},
          Saturated{rates.x},   Saturated{rates.y},  Saturated{rates.z}, Saturated{r.field.x},
          Saturated{r.field.y}, Saturated{r.field.z}};
}

msg::PowerStatus power_message(const Autopilot& a) {
  return {Saturated{a.readings().board_voltage * 1000}, 0, msg::MavPowerStatus::brick_valid};
}

msg::ExtendedSysState landed_message(const Autopilot& a) {
  using enum msg::MavLandedState;
  return {.landed_state = a.is_landed() ? on_ground : a.guidance().is_landing() ? landing : in_air};
}

std::optional<msg::PositionTargetGlobalInt> global_target_message(const Autopilot& a) {
  using enum msg::PositionTargetTypemask;
  if (!a.is_armed() || a.mode() == Mode::piloted) return std::nullopt;
  const Place target = a.site().origin.moved(a.guidance().target());
  return msg::PositionTargetGlobalInt{
      .time_boot_ms = boot_ms(a),
      .coordinate_frame = a.is_px4() ? msg::MavFrame::global_int : msg::MavFrame::global,
      .type_mask = vx_ignore | vy_ignore | vz_ignore | ax_ignore | ay_ignore | az_ignore |
                   yaw_ignore | yaw_rate_ignore,
      .lat_int = Saturated{target.latitude * 1e7},
      .lon_int = Saturated{target.longitude * 1e7},
      .alt = Saturated{target.altitude}};
}

msg::MavModeFlag base_mode_of(const Autopilot& a) {
  using enum msg::MavModeFlag;
  auto flags = custom_mode_enabled | stabilize_enabled;
  if (a.is_armed()) flags = flags | safety_armed;
  if (!a.is_px4() || a.mode() == Mode::piloted) flags = flags | manual_input_enabled;
  if (a.mode() == Mode::piloted) return flags;
  if (a.is_px4()) return a.mode() == Mode::guided ? flags : flags | guided_enabled | auto_enabled;
  return a.mode() == Mode::land ? flags : flags | guided_enabled;
}

msg::MavState system_status_of(const Autopilot& a) {
  using enum msg::MavState;
  if (a.is_in_failsafe()) return critical;
  if (!a.is_px4()) return a.is_landed() ? standby : active;
  if (a.is_armed()) return active;
  return passes_checks(a) ? standby : uninit;
}

}  // namespace

msg::HomePosition home_message(const Autopilot& autopilot) {
  const Place& home = autopilot.site().home;
  const Vec3 position = autopilot.site().home_position();
  return {.latitude = Saturated{home.latitude * 1e7},
          .longitude = Saturated{home.longitude * 1e7},
          .altitude = Saturated{home.altitude * 1000},
          .x = Saturated{position.x},
          .y = Saturated{position.y},
          .z = Saturated{position.z},
          .q = {1, 0, 0, 0},
          .time_usec = boot_us(autopilot)};
}

msg::Heartbeat heartbeat_of(const Autopilot& autopilot) {
  return {
      .type = msg::MavType::quadrotor,
      .autopilot = autopilot.is_px4() ? msg::MavAutopilot::px4 : msg::MavAutopilot::ardupilotmega,
      .base_mode = base_mode_of(autopilot),
      .custom_mode = custom_mode_of(autopilot.flight_stack(), autopilot.mode()),
      .system_status = system_status_of(autopilot)};
}

void provide_telemetry(node::Vehicle& vehicle, const Autopilot& autopilot,
                       const TelemetryRates& rates, WallTime boot_time) {
  const auto stream = [&]<class Make>(double hz, Make make) {
    using Message = std::invoke_result_t<Make, const Autopilot&>;
    vehicle.provide<Message>([&autopilot, make] { return make(autopilot); });
    vehicle.set_default_rate(Message::message_spec.id,
                             {.hz = std::min(hz, rates.cap) * rates.speed});
  };
  if (rates.speed != 1)
    vehicle.set_default_rate(msg::Heartbeat::message_spec.id, {.hz = rates.speed});
  stream(10, attitude_message);
  stream(10, position_message);
  stream(10, motors_message);
  stream(10, target_message);
  stream(10, navigation_message);
  stream(5, rc_message);
  stream(2, vibration_message);
  stream(autopilot.is_px4() ? 0 : 2, ekf_message);
  stream(autopilot.is_px4() ? 2 : 0, estimator_message);
  stream(2, gps_message);
  stream(2, status_message);
  stream(2, battery_message);
  stream(2, hud_message);
  stream(2, imu_message);
  stream(2, landed_message);
  stream(2, local_position_message);
  stream(1, power_message);
  stream(0.5, home_message);
  stream(0, quaternion_message);
  vehicle.provide<msg::PositionTargetGlobalInt>(
      [&autopilot] { return global_target_message(autopilot); });
  vehicle.set_default_rate(msg::PositionTargetGlobalInt::message_spec.id,
                           {.hz = autopilot.is_px4() ? std::min(1.0, rates.cap) * rates.speed : 0});
  const node::EventLoop& loop = vehicle.hub().loop();
  stream(0.5, [&loop, clock_offset = boot_time - loop.wall_time()](const Autopilot& a) {
    const WallTime now = loop.wall_time() + clock_offset;
    return msg::SystemTime{static_cast<std::uint64_t>(now.time_since_epoch().count()), boot_ms(a)};
  });
}

}  // namespace mavloom::sim
