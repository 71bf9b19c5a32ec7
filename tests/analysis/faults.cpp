#include "faults.hpp"

#include <algorithm>
#include <cstdlib>

namespace mavloom::analysis {
namespace {

bool is_damaged(const Moment& now) { return now.time >= fault_time && now.throttle > 0; }

// The impact then shakes the accelerometers and upsets the estimator.
void lose_motor_2(Moment& now) {
  if (is_damaged(now)) now.motors = {1150, 1950, 1600, 1600};
  if (now.time >= fault_time + 0.4) now.roll = 150;
  now.fall_from(fault_time + 0.5);
  if (now.is_in(38, 44)) now.vibration = now.velocity_ratio = now.compass_ratio = 3;
}

void weaken_motor_3(Moment& now) {
  if (!is_damaged(now)) return;
  now.motors[2] += 220;
  now.motors[3] -= 10;
}

void run_out_of_thrust(Moment& now) {
  if (!is_damaged(now)) return;
  now.throttle = 100;
  now.motors = {1930, 1930, 1930, 1930};
  now.height = std::min(now.height, 18 - (now.time - fault_time) / 2);
  now.climb = -0.5;
}

void lose_some_thrust(Moment& now) {
  for (double& motor : now.motors) motor += is_damaged(now) ? 150 : 0;
}

void shake(Moment& now) {
  if (now.time >= fault_time) now.clips = 20 * std::min(now.time - fault_time, 15.0);
  if (now.is_faulty()) now.vibration = 2.5;
  if (now.is_in(fault_time + 3, fault_time + 15)) now.height_ratio = 2;
}

void disturb_compass(Moment& now) {
  if (!now.is_faulty()) return;
  now.field = 950;
  now.compass_ratio = 1.5;
}

void unplug_compass(Moment& now) {
  if (!now.is_faulty()) return;
  now.field = 50;
  now.compass_ratio = 1.5;
  now.compass_is_healthy = false;
}

void lose_gps(Moment& now) {
  if (!now.is_faulty()) return;
  now.fix = now.satellites = 1;
  now.hdop = now.accuracy = 20;
}

void glitch_gps(Moment& now) {
  if (now.is_faulty(8)) now.north = 40;
  if (now.is_in(fault_time + 0.5, fault_time + 8)) now.position_ratio = now.velocity_ratio = 3;
}

void collapse_battery(Moment& now) {
  if (now.time < fault_time) return;
  now.voltage -= 3.4;
  now.charge = 5;
}

void lose_rc(Moment& now) {
  now.rc_is_lost = now.is_faulty();
  if (now.is_in(36, 36.05)) now.text = "Radio Failsafe";
}

void brown_out(Moment& now) {
  if (now.time >= fault_time) now.supply = 4.2;
  now.is_logged = now.time < fault_time + 3;
}

void reboot(Moment& now) {
  if (now.time < fault_time) return;
  now = {.time = now.time, .is_logged = now.time >= fault_time + 4, .boot_time = fault_time + 1};
}

void disarm_aloft(Moment& now) {
  now.is_armed = now.is_armed && now.time < fault_time;
  if (now.time > fault_time) now.throttle = 0;
  now.fall_from(fault_time + 0.1);
}

void cut_link(Moment& now) {
  if (now.is_faulty(12)) now.frame_loss = 1;
  now.is_in_failsafe = now.is_in(fault_time + 5, 55);
}

}  // namespace

const std::vector<ScriptedFault>& scripted_faults() {
  // clang-format off
  static const std::vector<ScriptedFault> all = {
    {"dead_motor", "motor 2", {"motor.ceiling", "motor.floor", "attitude.tracking", "attitude.upset",
                               "crash.check", "crash.overturned", "crash.impact"}, lose_motor_2},
    {"weak_motor", "motor 3", {"motor.weak", "motor.step", "motor.imbalance"}, weaken_motor_3},
    {"no_thrust_left", "thrust", {"thrust.loss", "thrust.exhausted"}, run_out_of_thrust},
    {"less_thrust", "thrust", {"thrust.step"}, lose_some_thrust},
    {"vibration", "vibration", {"vibration.high", "vibration.severe", "vibration.clipping",
                                "estimator.height"}, shake},
    {"compass", "compass", {"compass.interference", "compass.field_high", "estimator.compass",
                            "estimator.warning"}, disturb_compass},
    {"no_compass", "compass", {"compass.field_low", "compass.health"}, unplug_compass, true},
    {"gps_loss", "gps", {"gps.loss", "gps.satellites", "gps.hdop", "gps.accuracy"}, lose_gps},
    {"gps_glitch", "gps", {"gps.glitch", "estimator.position", "estimator.velocity",
                           "estimator.failsafe"}, glitch_gps},
    {"estimator", "estimator", {"estimator.height"},
     [](Moment& now) { now.height_ratio = now.is_faulty() ? 2 : 0.1; }},
    {"battery", "battery", {"battery.cell", "battery.charge", "battery.sag"}, collapse_battery},
    {"set_voltage", "battery", {"battery.low"}, collapse_battery, true},
    {"rc", "rc", {"rc.loss", "autopilot.report"}, lose_rc},
    {"brownout", "power", {"supply.low", "supply.swing", "log.ends_airborne"}, brown_out},
    {"reboot", "power", {"log.reboot"}, reboot, true},
    {"disarm", "unknown", {"crash.disarm"}, disarm_aloft},
    {"link_cut", "link", {"link.loss", "failsafe.active"}, cut_link, true},
    {"weak_link", "link", {"link.weak"},
     [](Moment& now) { now.frame_loss = now.time >= fault_time ? 0.7 : 0; }, true},
  };
  // clang-format on
  return all;
}

const Script& script_of(std::string_view name) {
  return std::ranges::find(scripted_faults(), name, &ScriptedFault::name)->script;
}

std::optional<std::uint32_t> rounds_asked_for() {
  const char* rounds = std::getenv("MAVLOOM_ROUNDS");
  if (rounds == nullptr) return std::nullopt;
  return static_cast<std::uint32_t>(std::stoul(rounds));
}

}  // namespace mavloom::analysis
