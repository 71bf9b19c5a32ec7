#include <fmt/format.h>

#include "preflight/judge/judges.hpp"

namespace mavloom::preflight {
namespace {

void judge_passed_prearm(const service::ArmingChecks& checks, ItemBuilder& item) {
  item.add(CheckState::pass, "the autopilot's checks pass");
  for (const std::string& reason : checks.reasons)
    item.add(CheckState::warning, "it warns: " + reason);
  if (checks.for_holding && !checks.for_holding->passes) {
    item.add(CheckState::warning,
             fmt::format("they would fail in {}: {}", checks.for_holding->mode,
                         fmt::join(checks.for_holding->reasons, "; ")),
             "fly by hand only, or mend that first");
  }
}

void judge_failed_prearm(const Survey& survey, ItemBuilder& item) {
  const service::ArmingChecks& checks = survey.arming.value;
  const std::string remedy =
      checks.for_holding && checks.for_holding->passes
          ? fmt::format("they fail in {}, and would pass in {}: change the mode, or mend that",
                        survey.status.mode, checks.for_holding->mode)
          : "mend what it names; just after power-up, wait a minute";
  for (const std::string& reason : checks.reasons) item.add(CheckState::fail, reason, remedy);
  if (checks.reasons.empty())
    item.add(CheckState::fail, "the autopilot's checks fail, and no reason arrived", ask_again);
}

void judge_prearm(const Survey& survey, ItemBuilder item) {
  using Verdict = service::ArmingChecks::Verdict;
  if (!survey.arming)
    return item.add(CheckState::unknown, "no result came: " + survey.arming.message, ask_again);
  const autopilot::FlightSettings& settings = survey.settings.value;
  // It may have been armed since the checks ran.
  switch (survey.status.armed ? Verdict::armed : survey.arming.value.verdict) {
    case Verdict::armed:
      return item.add(CheckState::unknown, "it is armed, and runs its checks only before that",
                      "disarm it");
    case Verdict::unreported:
      return item.add(CheckState::unknown, "this autopilot does not report its checks",
                      "check it by hand");
    case Verdict::switched_off:
      return item.add(CheckState::fail, "the autopilot's checks are switched off",
                      settings.how_to_restore_checks.empty() ? "switch them on"
                                                             : settings.how_to_restore_checks);
    case Verdict::failed:
      judge_failed_prearm(survey, item);
      break;
    case Verdict::passed:
      judge_passed_prearm(survey.arming.value, item);
      break;
  }
  if (!settings.skipped_checks.empty()) {
    item.add(CheckState::warning,
             fmt::format("switched off: {}", fmt::join(settings.skipped_checks, ", ")),
             settings.how_to_restore_checks);
  }
}

struct SensorName {
  msg::MavSysStatusSensor bit;
  std::string_view name;
  // Otherwise a vehicle may fly without it, and its pre-arm checks know whether this one may.
  bool is_vital = true;
};

// The GPS, the estimator, the battery, the fence and the log have items of their own.
constexpr SensorName sensor_names[] = {
    {msg::MavSysStatusSensor::sensor_3d_gyro, "gyro"},
    {msg::MavSysStatusSensor::sensor_3d_accel, "accelerometer"},
    {msg::MavSysStatusSensor::sensor_3d_mag, "compass"},
    {msg::MavSysStatusSensor::absolute_pressure, "barometer"},
    {msg::MavSysStatusSensor::differential_pressure, "airspeed"},
    {msg::MavSysStatusSensor::motor_outputs, "motor outputs"},
    {msg::MavSysStatusSensor::propulsion, "propulsion"},
    {msg::MavSysStatusSensor::rc_receiver, "RC receiver", false},
    {msg::MavSysStatusSensor::laser_position, "rangefinder", false},
    {msg::MavSysStatusSensor::optical_flow, "optical flow", false},
    {msg::MavSysStatusSensor::vision_position, "vision", false},
    {msg::MavSysStatusSensor::proximity, "proximity", false},
    {msg::MavSysStatusSensor::terrain, "terrain data", false}};

void judge_sensors(const Survey& survey, ItemBuilder item) {
  if (!survey.system) return item.add(CheckState::unknown, "no SYS_STATUS came", ask_again);
  std::vector<std::string_view> healthy;
  for (const SensorName& sensor : sensor_names) {
    // PX4 marks a sensor that it needs and lacks as enabled, but not as present.
    if (!has(survey.system->onboard_control_sensors_enabled, sensor.bit)) continue;
    // ArduPilot marks its compass as enabled even if it has none, and uses none.
    if (sensor.bit == msg::MavSysStatusSensor::sensor_3d_mag &&
        survey.settings.value.ignores_compass) {
      item.add(CheckState::warning, "it is set up to use no compass");
      continue;
    }
    const bool is_present = has(survey.system->onboard_control_sensors_present, sensor.bit);
    if (!has(survey.system->onboard_control_sensors_health, sensor.bit)) {
      item.add(sensor.is_vital ? CheckState::fail : CheckState::warning,
               fmt::format("{}: {}", sensor.name, is_present ? "unhealthy" : "missing"),
               sensor.is_vital ? "check its wiring and calibration, and reboot" : "");
    } else if (is_present) {
      healthy.push_back(sensor.name);
    }
  }
  if (healthy.empty()) return item.add(CheckState::unknown, "it reports no sensor as healthy");
  item.add(CheckState::pass, fmt::format("healthy: {}", fmt::join(healthy, ", ")));
}

// A plane or a rover without a compass takes its heading from its course over the ground.
bool finds_heading_under_way(const Survey& survey) {
  const autopilot::VehicleKind kind = survey.status.kind;
  return survey.settings.value.ignores_compass &&
         (kind == autopilot::VehicleKind::plane || kind == autopilot::VehicleKind::rover);
}

void judge_estimator(const Survey& survey, ItemBuilder item) {
  if (!survey.status.estimator)
    return item.add(CheckState::unknown, "no report of it came", ask_again);
  switch (*survey.status.estimator) {
    case autopilot::EstimatorHealth::no_attitude:
      return item.add(CheckState::fail, "it does not know the attitude",
                      "keep the vehicle still, and wait");
    case autopilot::EstimatorHealth::no_position:
      if (survey.settings.value.has_gps == false)
        return item.add(CheckState::warning, "it knows the attitude, but not where on Earth it is");
      if (finds_heading_under_way(survey)) {
        return item.add(CheckState::warning,
                        "without a compass, it has no position until it has moved",
                        "start in a mode that needs no position");
      }
      return item.add(CheckState::fail, "it has no position", "wait for it, under open sky");
    case autopilot::EstimatorHealth::inconsistent:
      return item.add(CheckState::fail, "a sensor disagrees with it",
                      "move away from metal and buildings; calibrate the compass if it stays");
    case autopilot::EstimatorHealth::good:
      break;
  }
  if (is_flagged_unhealthy(survey, msg::MavSysStatusSensor::ahrs))
    return item.add(CheckState::fail, "the autopilot calls it unhealthy",
                    "keep the vehicle still, and wait");
  item.add(CheckState::pass, "it has attitude and position, and its sensors agree");
}

void judge_gps(const Survey& survey, ItemBuilder item) {
  // ArduPilot arms from 6 satellites. Its manual calls an HDOP above 2 poor.
  constexpr int fewest_satellites = 6;
  constexpr int comfortable_satellites = 8;
  constexpr double poor_hdop = 2;
  const autopilot::VehicleStatus& status = survey.status;
  if (survey.settings.value.has_gps == false)
    return item.add(CheckState::warning,
                    "it is set up without a GPS, so it may not be able to return");
  if (!status.gps_fix && !is_flagged_unhealthy(survey, msg::MavSysStatusSensor::gps))
    return item.add(CheckState::unknown, "no report of a receiver came",
                    "check that one is connected");
  if (!status.gps_fix || (*status.gps_fix == msg::GpsFixType::no_gps && status.satellites <= 0))
    return item.add(CheckState::fail, "no receiver is found",
                    "check its cable and its port's settings");

  const bool has_fix = *status.gps_fix >= msg::GpsFixType::type_3d_fix;
  std::string reading =
      has_fix ? fmt::format("fix: {}", autopilot::gps_fix_words(*status.gps_fix)) : "no 3D fix";
  if (status.satellites) reading += fmt::format(", {} satellites", *status.satellites);
  if (status.gps_hdop) reading += fmt::format(", HDOP {:.1f}", *status.gps_hdop);
  CheckState state = CheckState::pass;
  if (status.satellites.value_or(comfortable_satellites) < comfortable_satellites ||
      status.gps_hdop > poor_hdop) {
    state = CheckState::warning;
  }
  if (!has_fix || status.satellites.value_or(fewest_satellites) < fewest_satellites)
    state = CheckState::fail;
  item.add(state, reading,
           state == CheckState::pass ? "" : "wait for more satellites, under open sky");
  if (has_fix && is_flagged_unhealthy(survey, msg::MavSysStatusSensor::gps))
    item.add(CheckState::warning, "the autopilot calls a receiver unhealthy");
}

}  // namespace

bool is_flagged_unhealthy(const Survey& survey, msg::MavSysStatusSensor bit) {
  return survey.system && has(survey.system->onboard_control_sensors_enabled, bit) &&
         !has(survey.system->onboard_control_sensors_health, bit);
}

void judge_health(const Survey& survey, Readiness& readiness) {
  judge_prearm(survey, {readiness, "prearm"});
  judge_sensors(survey, {readiness, "sensors"});
  judge_estimator(survey, {readiness, "estimator"});
  judge_gps(survey, {readiness, "gps"});
}

}  // namespace mavloom::preflight
