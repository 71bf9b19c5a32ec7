#include "analysis/input/signals/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/flight/signals.hpp"
#include "analysis/input/firmware_settings.hpp"
#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/barometer/barometer.hpp"
#include "analysis/subjects/battery/battery.hpp"
#include "analysis/subjects/compass/compass.hpp"
#include "analysis/subjects/estimator/estimator.hpp"
#include "analysis/subjects/failsafe/failsafe.hpp"
#include "analysis/subjects/gps/gps.hpp"
#include "analysis/subjects/link/link.hpp"
#include "analysis/subjects/motors/motors.hpp"
#include "analysis/subjects/power/power.hpp"
#include "analysis/subjects/processor/processor.hpp"
#include "analysis/subjects/rc/rc.hpp"
#include "analysis/subjects/vibration/vibration.hpp"

namespace mavloom::analysis {
namespace {

// The message that gives a signal, which is empty where a format has none. Firmware from before
// `since`, a major version times 100 plus the minor, has `older` in its place.
struct MessageName {
  std::string_view name;
  int since = 0;
  std::string_view older{};
};

struct MessageNames {
  std::string_view tlog;
  MessageName dataflash;
  MessageName ulog;
};

struct AdviceRow {
  const SignalDefinition* signal;
  MessageNames messages;
};

constexpr MessageNames vibration_messages{"VIBRATION", {"VIBE", 303}, {"vehicle_imu_status", 111}};
constexpr MessageNames throttle_messages{
    "VFR_HUD", {"CTUN"}, {"vehicle_thrust_setpoint", 113, "actuator_controls_0"}};
constexpr MessageNames estimator_messages{
    "EKF_STATUS_REPORT", {"XKF4", 401, "NKF4"}, {"estimator_status"}};
constexpr MessageNames gps_messages{"GPS_RAW_INT", {"GPS"}, {"vehicle_gps_position"}};
constexpr MessageNames battery_messages{"SYS_STATUS", {"BAT", 306, "CURR"}, {"battery_status"}};
constexpr MessageNames status_messages{"HEARTBEAT", {}, {"vehicle_status"}};

// There is a row for each logged signal that a rule rests on, and a test checks that.
constexpr AdviceRow advice_rows[] = {
    {&signals::vibration, vibration_messages},
    {&signals::clip_count, vibration_messages},
    {&signals::height, {"GLOBAL_POSITION_INT", {"BARO"}, {"vehicle_local_position"}}},
    {&signals::flying, {"EXTENDED_SYS_STATE", {}, {"vehicle_land_detected"}}},
    {&signals::climb, {"VFR_HUD", {"CTUN"}, {"vehicle_local_position"}}},
    {&signals::throttle, throttle_messages},
    {&signals::forward_throttle, throttle_messages},
    {&signals::roll, {"ATTITUDE", {"ATT"}, {"vehicle_attitude"}}},
    {&signals::target_roll, {"NAV_CONTROLLER_OUTPUT", {"ATT"}, {"vehicle_attitude_setpoint"}}},
    {&signals::yaw_rate, {"ATTITUDE", {"IMU"}, {"sensor_combined"}}},
    {&signals::motor_commands[0],
     {"SERVO_OUTPUT_RAW", {"RCOU", 302}, {"actuator_motors", 113, "actuator_outputs"}}},
    {&signals::motor_speed, {"ESC_TELEMETRY_1_TO_4", {"ESC", 401, "ESC1"}, {"esc_status"}}},
    {&signals::velocity_ratio, estimator_messages},
    {&signals::position_ratio, estimator_messages},
    {&signals::height_ratio, estimator_messages},
    {&signals::compass_ratio, estimator_messages},
    {&signals::lane_ratio, estimator_messages},
    {&signals::compass_field, {"RAW_IMU", {"MAG"}, {"vehicle_magnetometer"}}},
    {&signals::compass_unhealthy, {"SYS_STATUS", {"MAG", 303}, {}}},
    {&signals::barometer_height, {"SCALED_PRESSURE", {"BARO"}, {"vehicle_air_data"}}},
    {&signals::barometer_unhealthy, {"SYS_STATUS", {"BARO", 400}, {}}},
    {&signals::airspeed, {"VFR_HUD", {"ARSP"}, {"airspeed"}}},
    {&signals::airspeed_unhealthy, {"SYS_STATUS", {"ARSP", 309}, {}}},
    {&signals::gps_fix, gps_messages},
    {&signals::gps_latitude, gps_messages},
    {&signals::gps_height, gps_messages},
    {&signals::gps_hdop, gps_messages},
    {&signals::gps_satellites, gps_messages},
    {&signals::gps_accuracy, {"GPS_RAW_INT", {"GPA", 304}, {"vehicle_gps_position"}}},
    {&signals::battery_voltage, battery_messages},
    {&signals::battery_charge, {"SYS_STATUS", {"BAT", 401}, {"battery_status"}}},
    {&signals::supply, {"POWER_STATUS", {"POWR", 302, "CURR"}, {"system_power"}}},
    {&signals::processor_load, {"SYS_STATUS", {"PM", 306}, {"cpuload"}}},
    {&signals::rc_lost,
     {"SYS_STATUS", {"RCI2", 405, "RCIN"}, {"failsafe_flags", 114, "vehicle_status"}}},
    {&signals::link_lost, status_messages},
    {&signals::frame_loss, {"HEARTBEAT", {}, {}}},
    {&signals::failsafe, status_messages},
};

// PX4 sends other messages than ArduPilot for these.
constexpr std::pair<std::string_view, std::string_view> px4_messages[] = {
    {"EKF_STATUS_REPORT", "ESTIMATOR_STATUS"},
    {"RAW_IMU", "HIGHRES_IMU"},
    {"NAV_CONTROLLER_OUTPUT", "ATTITUDE_TARGET"},
    {"ESC_TELEMETRY_1_TO_4", "ESC_STATUS"},
    {"POWER_STATUS", ""}};

constexpr int newest_version = 9999;

struct Adviser {
  log::Format format = log::Format::tlog;
  bool is_px4 = false;
  int version = 0;
  double ekf_type = 0;
  std::set<std::string, std::less<>>
      messages;  // Those that the log has, of the ones that are read.

  std::string_view received_name(std::string_view name) const {
    for (const auto& [usual, own] : px4_messages) {
      if (is_px4 && usual == name) return own;
    }
    return name;
  }

  std::string_view own_name(const MessageNames& names) const {
    constexpr int first_with_ekf2 = 304;
    if (log::is_telemetry(format)) return received_name(names.tlog);
    const MessageName& own = format == log::Format::ulog ? names.ulog : names.dataflash;
    if (own.name == "XKF4" && version < first_with_ekf2) return "EKF4";
    if (own.name == "XKF4" && is_known(ekf_type)) return ekf_type == 2 ? own.older : own.name;
    return version < own.since ? own.older : own.name;
  }

  std::string operator()(const SignalDefinition& signal, double rate_hz) const {
    const auto* row = std::ranges::find(advice_rows, &signal, &AdviceRow::signal);
    if (row == std::end(advice_rows))
      return fmt::format("the signal {} at {:.2g} Hz", signal.id, rate_hz);
    const std::string_view own = own_name(row->messages);
    if (messages.contains(own))
      return "a sensor or a setting that gives it: the log's records hold no such reading";
    if (!own.empty()) return fmt::format("{} at {:.2g} Hz", own, rate_hz);
    const std::string_view received = received_name(row->messages.tlog);
    if (received.empty()) return "the on-board log of the same flight";
    return fmt::format("{} at {:.2g} Hz, in a tlog of the same flight", received, rate_hz);
  }
};

}  // namespace

std::function<std::string(const SignalDefinition&, double)> make_adviser(
    const LogContent& content, const SessionData& session) {
  Adviser adviser{content.reader.format(), session.is_px4(),
                  firmware_version(session.report.firmware).value_or(newest_version),
                  session.parameter({"AHRS_EKF_TYPE"})};
  for (const auto& [name, table] : content.tables) {
    if (table.source == session.report.source) adviser.messages.insert(name);
  }
  return adviser;
}

std::string_view advised_message(const SignalDefinition& signal, log::Format format, bool is_px4) {
  const auto* row = std::ranges::find(advice_rows, &signal, &AdviceRow::signal);
  if (row == std::end(advice_rows)) return {};
  return Adviser{format, is_px4, newest_version, unknown_value}.own_name(row->messages);
}

bool has_advice_for(const SignalDefinition& signal) {
  return std::ranges::count(advice_rows, &signal, &AdviceRow::signal) > 0;
}

}  // namespace mavloom::analysis
