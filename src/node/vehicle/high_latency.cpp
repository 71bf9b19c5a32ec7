#include "node/vehicle/high_latency.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/global_position_int.hpp"
#include "mavloom/messages/gps_raw_int.hpp"
#include "mavloom/messages/heartbeat.hpp"
#include "mavloom/messages/mission_current.hpp"
#include "mavloom/messages/nav_controller_output.hpp"
#include "mavloom/messages/scaled_pressure.hpp"
#include "mavloom/messages/sys_status.hpp"
#include "mavloom/messages/vfr_hud.hpp"
#include "mavloom/messages/wind.hpp"
#include "mavloom/messages/wind_cov.hpp"
#include "mavloom/service/service.hpp"

namespace mavloom::node {
namespace {

/// Stores `value`, rounded and clamped to what the field can carry.
template <class Field>
void set_saturated(Field& field, double value) {
  using Limits = std::numeric_limits<Field>;
  if (std::isnan(value)) return;
  field = static_cast<Field>(std::clamp<double>(std::round(value), Limits::min(), Limits::max()));
}

/// Stores a bearing in steps of two degrees.
void set_bearing(std::uint8_t& field, double degrees) {
  set_saturated(field, std::floor((degrees - 360 * std::floor(degrees / 360)) / 2));
}

msg::HlFailureFlag failures_of(const msg::SysStatus& status) {
  using Flag = msg::HlFailureFlag;
  // The bits of MAV_SYS_STATUS_SENSOR.
  constexpr std::pair<unsigned, Flag> flags[] = {{0, Flag::flag_3d_gyro},
                                                 {1, Flag::flag_3d_accel},
                                                 {2, Flag::flag_3d_mag},
                                                 {3, Flag::absolute_pressure},
                                                 {4, Flag::differential_pressure},
                                                 {5, Flag::gps},
                                                 {15, Flag::engine},
                                                 {16, Flag::rc_receiver},
                                                 {20, Flag::geofence},
                                                 {21, Flag::estimator},
                                                 {22, Flag::terrain},
                                                 {25, Flag::battery},
                                                 {30, Flag::engine}};
  const auto failing = static_cast<std::uint32_t>(status.onboard_control_sensors_enabled &
                                                  ~status.onboard_control_sensors_health);
  Flag failures{};
  for (const auto& [bit, flag] : flags) {
    if ((failing >> bit & 1U) != 0) failures = failures | flag;
  }
  return failures;
}

}  // namespace

std::span<const wire::MessageId> HighLatencyReport::sources() {
  using namespace msg;
  static const auto ids =
      service::ids_of<Heartbeat, GlobalPositionInt, VfrHud, NavControllerOutput, MissionCurrent,
                      Wind, WindCov, GpsRawInt, ScaledPressure, SysStatus, BatteryStatus>();
  return ids;
}

void HighLatencyReport::Readings::add(double reading) {
  if (!std::isfinite(reading)) return;
  least = count == 0 ? reading : std::min(least, reading);
  most = count == 0 ? reading : std::max(most, reading);
  sum += reading;
  ++count;
}

void HighLatencyReport::gather(wire::Frame frame) {
  seen_.insert(frame.id());
  gather_motion(frame);
  gather_health(frame);
}

void HighLatencyReport::gather_motion(wire::Frame frame) {
  if (const auto position = frame.as<msg::GlobalPositionInt>()) {
    latest_.latitude = position->lat;
    latest_.longitude = position->lon;
    set_saturated(latest_.altitude, position->alt / 1000.0);
    if (position->hdg != UINT16_MAX) set_bearing(latest_.heading, position->hdg / 100.0);
    groundspeed_.add(std::hypot(position->vx, position->vy) / 100);
    climb_.add(-position->vz / 100.0);
  } else if (const auto hud = frame.as<msg::VfrHud>()) {
    throttle_.add(hud->throttle);
    airspeed_.add(hud->airspeed);
    groundspeed_.add(hud->groundspeed);
    climb_.add(hud->climb);
  } else if (const auto navigation = frame.as<msg::NavControllerOutput>()) {
    set_bearing(latest_.target_heading, navigation->target_bearing);
    set_saturated(latest_.target_distance, navigation->wp_dist / 10.0);
    // This holds the error until `summary` adds the altitude.
    set_saturated(latest_.target_altitude, navigation->alt_error);
    airspeed_error_.add(navigation->aspd_error);
  } else if (const auto mission = frame.as<msg::MissionCurrent>()) {
    latest_.wp_num = mission->seq;
  } else if (const auto wind = frame.as<msg::Wind>()) {
    windspeed_.add(wind->speed);
    set_bearing(latest_.wind_heading, wind->direction);
  } else if (const auto vector = frame.as<msg::WindCov>()) {
    windspeed_.add(std::hypot(vector->wind_x, vector->wind_y));
    set_bearing(latest_.wind_heading,
                std::atan2(-vector->wind_y, -vector->wind_x) * 180 / std::numbers::pi);
  }
}

void HighLatencyReport::gather_health(wire::Frame frame) {
  if (const auto beat = frame.as<msg::Heartbeat>()) {
    latest_.type = beat->type;
    latest_.autopilot = beat->autopilot;
    // PX4 keeps its modes in the upper half.
    latest_.custom_mode = beat->custom_mode >> (beat->custom_mode > UINT16_MAX ? 16U : 0U);
    // ArduPilot shows whether it is armed by its base mode in this spare field.
    if (beat->autopilot == msg::MavAutopilot::ardupilotmega)
      latest_.custom0 = static_cast<std::int8_t>(beat->base_mode);
  } else if (const auto gps = frame.as<msg::GpsRawInt>()) {
    horizontal_error_.add(gps->h_acc / 1000.0);
    vertical_error_.add(gps->v_acc / 1000.0);
  } else if (const auto pressure = frame.as<msg::ScaledPressure>()) {
    temperature_.add(pressure->temperature / 100.0);
  } else if (const auto status = frame.as<msg::SysStatus>()) {
    latest_.failure_flags = latest_.failure_flags | failures_of(*status);
    if (status->battery_remaining >= 0) battery_.add(status->battery_remaining);
  } else if (const auto battery = frame.as<msg::BatteryStatus>()) {
    if (battery->battery_remaining >= 0) battery_.add(battery->battery_remaining);
  }
}

msg::HighLatency2 HighLatencyReport::summary() const {
  // The message has speeds in steps of 0.2 m/s, and the climb rate and errors in decimetres.
  constexpr double steps_per_m_per_s = 5;
  constexpr double dm_per_m = 10;
  msg::HighLatency2 report = latest_;
  if (has_seen(msg::NavControllerOutput::message_spec.id)) {
    set_saturated(report.target_altitude, latest_.altitude + latest_.target_altitude);
    set_saturated(report.airspeed_sp,
                  steps_per_m_per_s * (airspeed_.mean() + airspeed_error_.mean()));
  }
  // The estimator's flag is the message's only way to say that it has no position.
  if (!has_seen(msg::GlobalPositionInt::message_spec.id)) {
    report.failure_flags = report.failure_flags | msg::HlFailureFlag::estimator;
  }
  set_saturated(report.throttle, throttle_.mean());
  set_saturated(report.airspeed, steps_per_m_per_s * airspeed_.mean());
  set_saturated(report.groundspeed, steps_per_m_per_s * groundspeed_.mean());
  set_saturated(report.windspeed, steps_per_m_per_s * windspeed_.mean());
  set_saturated(report.temperature_air, temperature_.mean());
  set_saturated(report.climb_rate, dm_per_m * std::max(climb_.most, -climb_.least));
  set_saturated(report.eph, dm_per_m * horizontal_error_.most);
  set_saturated(report.epv, dm_per_m * vertical_error_.most);
  set_saturated(report.battery, battery_.count == 0 ? -1 : battery_.least);
  return report;
}

}  // namespace mavloom::node
