#include "autopilot/status/readings.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "mavloom/autopilot/mission_commands.hpp"
#include "mavloom/autopilot/modes.hpp"
#include "mavloom/autopilot/prearm.hpp"
#include "mavloom/messages/attitude.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/ekf_status_report.hpp"
#include "mavloom/messages/estimator_status.hpp"
#include "mavloom/messages/extended_sys_state.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps2_raw.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/home_position.hpp"
#include "mavloom/messages/local_position_ned.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/vfr_hud.hpp"

namespace mavloom::autopilot {
namespace {

// ArduPilot's default FS_EKF_THRESH. PX4 rejects a measurement at a ratio of 1.
constexpr float ardupilot_variance_limit = 0.8F;
constexpr float px4_ratio_limit = 1;

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

// A vehicle without a battery monitor sends 0 V.
void set_battery(VehicleStatus& status, double volts, int centiamperes, int percent) {
  if (volts <= 0) return;
  status.battery_v = volts;
  if (centiamperes != -1) status.battery_a = centiamperes / 100.0;
  if (percent >= 0 && percent <= 100) status.battery_percent = percent;
}

template <class Gps>
void take_better_fix(const std::optional<Gps>& gps, VehicleStatus& status) {
  if (!gps || (status.gps_fix && *status.gps_fix >= gps->fix_type)) return;
  const bool has_fix = gps->fix_type >= msg::GpsFixType::type_2d_fix;
  status.gps_fix = gps->fix_type;
  status.satellites.reset();
  status.gps_hdop.reset();
  if (gps->satellites_visible != UINT8_MAX) status.satellites = gps->satellites_visible;
  if (has_fix && gps->eph != UINT16_MAX && gps->eph != 0) status.gps_hdop = gps->eph / 100.0;
}

// PX4 sends no global position at all while it flies by optical flow or a camera.
void read_local_motion(const StatusTracker& tracker, VehicleStatus& status) {
  const auto local = tracker.latest<msg::LocalPositionNed>();
  if (!local || !std::isfinite(local->z + local->vx + local->vy + local->vz)) return;
  const auto home = tracker.latest<msg::HomePosition>();
  status.height_m = (home ? home->z : 0.0) - local->z;
  status.north_m_s = local->vx;
  status.east_m_s = local->vy;
  status.climb_m_s = -local->vz;
  status.ground_speed_m_s = std::hypot(local->vx, local->vy);
}

EstimatorHealth health_of(const msg::EkfStatusReport& report) {
  using enum msg::EkfStatusFlags;
  if (!has(report.flags, attitude) || has(report.flags, uninitialized)) {
    return EstimatorHealth::no_attitude;
  }
  if (!has(report.flags, pos_horiz_abs)) return EstimatorHealth::no_position;
  const float worst = std::max({report.velocity_variance, report.pos_horiz_variance,
                                report.pos_vert_variance, report.compass_variance});
  const bool agrees = worst < ardupilot_variance_limit && !has(report.flags, gps_glitching);
  return agrees ? EstimatorHealth::good : EstimatorHealth::inconsistent;
}

EstimatorHealth health_of(const msg::EstimatorStatus& report) {
  using enum msg::EstimatorStatusFlags;
  if (!has(report.flags, attitude)) return EstimatorHealth::no_attitude;
  if (!has(report.flags, pos_horiz_abs)) return EstimatorHealth::no_position;
  // The ratio of a sensor that is not in use is NaN, which passes no limit.
  const auto ratios = {report.vel_ratio, report.pos_horiz_ratio, report.pos_vert_ratio,
                       report.mag_ratio};
  const bool disagrees =
      std::ranges::any_of(ratios, [](float ratio) { return ratio >= px4_ratio_limit; }) ||
      has(report.flags, gps_glitch) || has(report.flags, accel_error);
  return disagrees ? EstimatorHealth::inconsistent : EstimatorHealth::good;
}

void read_kind_and_mode(const msg::Heartbeat& heartbeat, VehicleStatus& status) {
  if (status.firmware == Firmware::unknown || !is_firmware_in_doubt(heartbeat)) {
    status.firmware = likely_firmware(heartbeat);
  }
  status.kind = kind_in_missions(status.firmware, heartbeat.type);
  status.mode = mode_name(status.firmware, heartbeat.custom_mode);
  status.armed = has(heartbeat.base_mode, msg::MavModeFlag::safety_armed);
}

}  // namespace

void read_report(const HighLatencyReading& report, VehicleStatus& status) {
  read_kind_and_mode(report.heartbeat, status);
  status.is_high_latency = true;
  status.shows_arming = report.shows_arming;
  if (report.place) {
    status.latitude_deg = report.place->coordinates.latitude;
    status.longitude_deg = report.place->coordinates.longitude;
    status.altitude_m = report.place->altitude;
    status.ground_speed_m_s = report.ground_speed_m_s;
    if (status.home) status.height_m = report.place->altitude - status.home->altitude;
  }
  status.yaw_rad = std::remainder(report.heading_deg, 360) * std::numbers::pi / 180;
  if (status.kind == VehicleKind::plane || status.kind == VehicleKind::vtol) {
    status.airspeed_m_s = report.airspeed_m_s;
  }
  status.battery_percent = report.battery_percent;
  status.mission_item = report.mission_item;
  status.failures.assign(report.failures.begin(), report.failures.end());
  status.in_air = report.in_air;
  if (status.is_lost) return;
  status.gps_fix = report.gps_fix;
  status.satellites = report.satellites;
}

void read_state(const StatusTracker& tracker, VehicleStatus& status) {
  const auto heartbeat = tracker.latest<msg::Heartbeat>();
  if (!heartbeat) return;
  read_kind_and_mode(*heartbeat, status);
  status.shows_arming = true;
  status.in_failsafe = heartbeat->system_status == msg::MavState::critical ||
                       heartbeat->system_status == msg::MavState::emergency ||
                       heartbeat->system_status == msg::MavState::flight_termination;

  const bool is_winged = status.kind == VehicleKind::plane || status.kind == VehicleKind::vtol;
  const auto extended = tracker.latest<msg::ExtendedSysState>();
  if (!extended) return;
  const bool flies = status.kind != VehicleKind::rover && status.kind != VehicleKind::submarine;
  if (flies && extended->landed_state != msg::MavLandedState::undefined) {
    status.in_air = extended->landed_state != msg::MavLandedState::on_ground;
  }
  // A quadplane calls itself a plane unless it is told otherwise, and shows itself only here.
  if (is_winged && extended->vtol_state != msg::MavVtolState::undefined) {
    status.kind = VehicleKind::vtol;
    status.on_wings = extended->vtol_state != msg::MavVtolState::mc;
  }
}

void read_motion(const StatusTracker& tracker, VehicleStatus& status) {
  if (const auto home = tracker.latest<msg::HomePosition>()) status.home = place_in(*home);
  if (const auto attitude = tracker.latest<msg::Attitude>()) {
    status.roll_rad = if_finite(attitude->roll);
    status.pitch_rad = if_finite(attitude->pitch);
    status.yaw_rad = if_finite(attitude->yaw);
  }
  const auto hud = tracker.latest<msg::VfrHud>();
  if (hud && (status.kind == VehicleKind::plane || status.kind == VehicleKind::vtol)) {
    status.airspeed_m_s = if_finite(hud->airspeed);
  }
  const auto fix = tracker.latest<msg::GlobalPositionInt>();
  if (!fix) return read_local_motion(tracker, status);
  // Without a position, the barometer still gives these two.
  status.height_m = fix->relative_alt / 1000.0;
  status.climb_m_s = -fix->vz / 100.0;
  const std::optional<GeoPosition> place = place_in(*fix);
  if (!place) return;
  status.latitude_deg = place->coordinates.latitude;
  status.longitude_deg = place->coordinates.longitude;
  status.altitude_m = place->altitude;
  status.north_m_s = fix->vx / 100.0;
  status.east_m_s = fix->vy / 100.0;
  status.ground_speed_m_s = std::hypot(fix->vx, fix->vy) / 100;
}

void read_battery(const StatusTracker& tracker, VehicleStatus& status) {
  if (const auto battery = tracker.latest<msg::BatteryStatus>()) {
    set_battery(status, pack_voltage(*battery), battery->current_battery,
                battery->battery_remaining);
  }
  const auto system = tracker.latest<msg::SysStatus>();
  if (!status.battery_v && system && system->voltage_battery != UINT16_MAX) {
    set_battery(status, system->voltage_battery / 1000.0, system->current_battery,
                system->battery_remaining);
  }
}

void read_mission(const StatusTracker& tracker, VehicleStatus& status) {
  const auto current = tracker.latest<msg::MissionCurrent>();
  if (!current) return;
  const bool has_total = current->total != 0 && current->total != UINT16_MAX;
  if (current->total == UINT16_MAX || current->mission_state == msg::MissionState::no_mission) {
    status.mission_state = msg::MissionState::no_mission;
    return;
  }
  if (current->mission_state != msg::MissionState::unknown) {
    status.mission_state = current->mission_state;
  }
  // PX4 calls its mission complete after any takeoff.
  if (status.firmware == Firmware::px4 && current->seq == 0 && current->total > 1 &&
      current->mission_state == msg::MissionState::complete) {
    status.mission_state = msg::MissionState::not_started;
  }
  if (current->seq != UINT16_MAX) status.mission_item = current->seq;
  // ArduPilot's total leaves out its item 0, which is home.
  const bool counts_from_one =
      status.firmware != Firmware::px4 && status.firmware != Firmware::unknown;
  if (has_total) status.mission_last_item = current->total - (counts_from_one ? 0 : 1);
}

void read_gps(const StatusTracker& tracker, VehicleStatus& status) {
  take_better_fix(tracker.latest<msg::GpsRawInt>(), status);
  take_better_fix(tracker.latest<msg::Gps2Raw>(), status);
}

void read_estimator(const StatusTracker& tracker, VehicleStatus& status) {
  if (const auto ardupilot = tracker.latest<msg::EkfStatusReport>()) {
    status.estimator = health_of(*ardupilot);
  } else if (const auto px4 = tracker.latest<msg::EstimatorStatus>()) {
    status.estimator = health_of(*px4);
  }
}

}  // namespace mavloom::autopilot
