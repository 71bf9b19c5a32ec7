#include <fmt/core.h>

#include <algorithm>

#include "analysis/rules.hpp"

namespace mavloom::analysis {
namespace {

constexpr std::string_view wiki = "ArduPilot wiki";
constexpr std::string_view crash_check = "ArduCopter's crash check";
constexpr std::string_view log_analyzer = "ArduPilot LogAnalyzer";
constexpr std::string_view anatele = "AnaTele diagnostics reference";
constexpr std::string_view rejection = "the estimator's rejection limit";
constexpr std::string_view reasoned = "reasoned from physics";

constexpr Carrier vibration_messages{"VIBRATION", "VIBE", "vehicle_imu_status"};
constexpr Carrier attitude_messages{"ATTITUDE", "ATT", "vehicle_attitude"};
constexpr Carrier tracking_messages{"ATTITUDE and ATTITUDE_TARGET", "ATT",
                                    "vehicle_attitude and vehicle_attitude_setpoint"};
constexpr Carrier height_messages{"GLOBAL_POSITION_INT", "CTUN", "vehicle_local_position"};
constexpr Carrier throttle_messages{"VFR_HUD", "CTUN",
                                    "vehicle_thrust_setpoint and vehicle_local_position"};
constexpr Carrier motor_messages{"SERVO_OUTPUT_RAW", "RCOU", "actuator_motors"};
constexpr Carrier estimator_messages{"EKF_STATUS_REPORT or ESTIMATOR_STATUS", "XKF4",
                                     "estimator_status"};
constexpr Carrier compass_messages{"RAW_IMU or HIGHRES_IMU", "MAG", "vehicle_magnetometer"};
constexpr Carrier gps_messages{"GPS_RAW_INT", "GPS", "vehicle_gps_position"};
constexpr Carrier battery_messages{"SYS_STATUS", "BAT", "battery_status"};
constexpr Carrier supply_messages{"POWER_STATUS", "POWR", "system_power"};
constexpr Carrier status_messages{"HEARTBEAT", "", "vehicle_status"};

constexpr bool above = false;
constexpr bool below = true;
constexpr double flag = 0.5;
constexpr double with_margin = 0.8;

// docs/analysis.md lists these, and a test holds the two together.
// clang-format off
constexpr Rule rule_table[] = {
  {{"vibration.high", "High vibration", "m/s^2", above, 30, 2, "ArduPilot wiki; PX4 Flight Review"},
   "vibration", Scope::any, vibration_messages, Topic::vibration, 1, 4.905},
  {{"vibration.severe", "Severe vibration", "m/s^2", above, 60, 1, "ArduPilot wiki; PX4 Flight Review"},
   "vibration", Scope::any, vibration_messages, Topic::none, 1, 9.81},
  {{"vibration.clipping", "Accelerometer clipping", "", above, 100, 0, wiki},
   "clipping", Scope::any, vibration_messages, Topic::none, with_margin},

  {{"attitude.tracking", "Attitude away from its target", "deg", above, 30, 0.5, anatele},
   "attitude.error", Scope::rotorcraft, tracking_messages},
  {{"attitude.upset", "Upset", "deg", above, 60, 0.3, "PX4's failure detector"},
   "attitude.tilt", Scope::multicopter, attitude_messages},
  {{"crash.check", "Lasting loss of control", "deg", above, 30, 2, crash_check},
   "attitude.error", Scope::rotorcraft, tracking_messages, Topic::crash},
  {{"crash.overturned", "Lying on its side or back", "deg", above, 60, 5, reasoned},
   "tilt", Scope::multicopter, attitude_messages},
  {{"crash.impact", "Impact", "m/s", above, 4, 0.3, reasoned},
   "impact.speed", Scope::rotorcraft, throttle_messages, Topic::none, with_margin},
  {{"crash.disarm", "Disarmed in the air", "m", above, 10, 0, reasoned},
   "disarm.height", Scope::rotorcraft, height_messages, Topic::none, with_margin},

  {{"motor.ceiling", "Motor at its ceiling", "us", above, std::nullopt, 1, anatele},
   "motor.highest", Scope::matched_motors, motor_messages},
  {{"motor.floor", "Motor at its floor while another works", "us", below, std::nullopt, 2, anatele},
   "motor.lowest", Scope::matched_motors, motor_messages},
  {{"motor.imbalance", "Motors out of balance", "us", above, 75, 2, log_analyzer},
   "motor.spread", Scope::matched_motors, motor_messages, Topic::none, with_margin},
  {{"motor.weak", "One motor short of thrust", "%", above, 30, 5, reasoned},
   "motor.deficit", Scope::matched_motors, motor_messages, Topic::none, with_margin},
  {{"motor.step", "Sudden loss in one motor", "%", above, 12, 2, reasoned},
   "motor.step", Scope::matched_motors, motor_messages, Topic::none, with_margin},
  {{"thrust.loss", "Sinking at full throttle", "m/s", above, 0.2, 1, crash_check},
   "thrust.sink", Scope::multicopter, throttle_messages},
  {{"thrust.exhausted", "Full throttle without a climb", "%", above, 90, 3, crash_check},
   "thrust.effort", Scope::multicopter, throttle_messages},
  {{"thrust.step", "Sudden rise in the thrust needed", "%", above, 20, 2, reasoned},
   "thrust.step", Scope::matched_motors, motor_messages, Topic::none, with_margin},

  {{"estimator.velocity", "Velocity rejected", "", above, 1, 2, rejection},
   "estimator.velocity", Scope::any, estimator_messages},
  {{"estimator.position", "Position rejected", "", above, 1, 2, rejection},
   "estimator.position", Scope::any, estimator_messages},
  {{"estimator.height", "Height rejected", "", above, 1, 2, rejection},
   "estimator.height", Scope::any, estimator_messages},
  {{"estimator.compass", "Compass rejected", "", above, 1, 2, rejection},
   "estimator.compass", Scope::any, estimator_messages},
  {{"estimator.warning", "Estimator ratio raised", "", above, 0.5, 2, "PX4 ecl_ekf_analysis"},
   "estimator.worst", Scope::any, estimator_messages},
  {{"estimator.failsafe", "Two estimator ratios high", "", above, 0.8, 1, wiki},
   "estimator.second", Scope::any, estimator_messages, Topic::estimator},

  {{"compass.interference", "Magnetic field changed from that at rest", "%", above, 30, 2, wiki},
   "compass.change", Scope::any, compass_messages, Topic::none, with_margin},
  {{"compass.field_high", "Magnetic field too strong", "mG", above, 875, 0.25, "ArduPilot's arming check"},
   "compass.field", Scope::any, compass_messages},
  {{"compass.field_low", "Magnetic field too weak", "mG", below, 120, 0.25, wiki},
   "compass.field", Scope::any, compass_messages},
  {{"compass.health", "Compass unhealthy", "", above, flag, 2, own_flag},
   "compass.unhealthy", Scope::any, {"SYS_STATUS", "MAG", ""}, Topic::compass},

  {{"gps.loss", "GPS fix lost", "", below, 3, 2, "a 3D fix"},
   "gps.fix", Scope::any, gps_messages, Topic::gps_loss},
  {{"gps.glitch", "GPS position jumped", "m", above, 8, 1, reasoned},
   "gps.jump", Scope::any, gps_messages, Topic::gps_glitch, with_margin},
  {{"gps.hdop", "Poor satellite geometry", "", above, 2, 2, wiki},
   "gps.hdop", Scope::any, gps_messages},
  {{"gps.satellites", "Few satellites", "", below, 5, 2, "dronekit-la"},
   "gps.satellites", Scope::any, gps_messages},
  {{"gps.accuracy", "Poor GPS accuracy", "m", above, 5, 2, "ArduPilot's EKF3 GPS check"},
   "gps.accuracy", Scope::any, {"GPS_RAW_INT with h_acc", "GPA", "vehicle_gps_position"}},

  {{"battery.low", "Battery below its set voltage", "V", below, std::nullopt, 10, "logged BATT_LOW_VOLT"},
   "battery.voltage", Scope::any, battery_messages, Topic::battery},
  {{"battery.cell", "Cells nearly empty", "V", below, 3.3, 10, reasoned},
   "battery.cell", Scope::any, battery_messages},
  {{"battery.charge", "Little charge left", "%", below, 15, 2, "PX4's BAT_LOW_THR"},
   "battery.charge", Scope::any, battery_messages},
  {{"battery.sag", "Battery voltage fell without more load", "%", above, 10, 5, reasoned},
   "battery.sag", Scope::any, battery_messages, Topic::none, with_margin},
  {{"supply.low", "Board supply low", "V", below, 4.6, 2, "dronekit-la"},
   "supply", Scope::any, supply_messages},
  {{"supply.swing", "Board supply unsteady", "V", above, 0.15, 2, wiki},
   "supply.swing", Scope::any, supply_messages, Topic::none, with_margin},

  {{"rc.loss", "RC link lost", "", above, flag, 2, own_flag},
   "rc.lost", Scope::any, {"SYS_STATUS with the RC receiver's health", "RCI2 with Flags", "failsafe_flags"}, Topic::rc},
  {{"link.loss", "Ground link silent", "s", above, 5, 0, "ArduPilot's FS_GCS_TIMEOUT"},
   "link.silence", Scope::any, status_messages, Topic::link, 1, std::nullopt, 5},
  {{"link.weak", "Most frames lost", "%", above, weak_link_loss, 5, reasoned},
   "link.frame_loss", Scope::any, {"ATTITUDE or HEARTBEAT", "", ""}, Topic::none, with_margin},
  {{"failsafe.active", "Failsafe in force", "", above, flag, 2, own_flag},
   "failsafe", Scope::any, status_messages, Topic::other_failsafe},
  {{"autopilot.report", "Fault reported by the autopilot", "", above, std::nullopt, 0, "the autopilot's texts and errors"},
   "", Scope::any},
  {{"log.reboot", "Reboot in flight", "m", above, max_ground_height, 0, log_analyzer},
   "reboot.height", Scope::aircraft, height_messages},
  {{"log.ends_airborne", "Records end in the air", "m", above, max_ground_height, 0, log_analyzer},
   "end.height", Scope::aircraft, height_messages},
};
// clang-format on

}  // namespace

std::span<const Rule> all_rules() { return rule_table; }

std::vector<RuleDefinition> rule_definitions() {
  std::vector<RuleDefinition> definitions;
  for (const Rule& rule : rule_table) definitions.push_back(rule.definition);
  return definitions;
}

Result<> check_override(const RuleOverride& change) {
  constexpr double max_hold = 3600;
  const auto* rule = std::ranges::find(rule_table, change.rule,
                                       [](const Rule& each) { return each.definition.id; });
  if (rule == std::end(rule_table))
    return fail(ErrorCode::not_found, fmt::format("there is no rule '{}'", change.rule));
  if (rule->trace.empty())
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} has no threshold or hold time", change.rule));
  if (change.threshold && !(*change.threshold >= 0 && std::isfinite(*change.threshold))) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the threshold of {} cannot be negative or infinite", change.rule));
  }
  if (change.hold && rule->definition.hold == 0)
    return fail(ErrorCode::invalid_argument, fmt::format("{} has no hold time", change.rule));
  // Without a hold time, a fault could hide between any two samples.
  if (change.hold && !(*change.hold > 0 && *change.hold <= max_hold)) {
    return fail(
        ErrorCode::invalid_argument,
        fmt::format("the hold time of {} must be above 0 and at most {} s", change.rule, max_hold));
  }
  return {};
}

}  // namespace mavloom::analysis
