#include "faults.hpp"

#include <algorithm>
#include <cmath>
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
  if (now.time > fault_time) now.motors.fill(1000);
  now.fall_from(fault_time + 0.1);
}

void cut_link(Moment& now) {
  if (now.is_faulty(12)) now.frame_loss = 1;
  now.is_in_failsafe = now.is_in(fault_time + 5, 55);
}

// A sensor's last digit is never still.
double noise_at(const Moment& now) { return std::sin(37 * now.time); }

void freeze_barometer(Moment& now) {
  if (!now.is_faulty(10)) return;
  now.climb = -0.4;
  now.height += now.climb * (now.time - fault_time);
  now.barometer_error = 18 - now.height;
}

// The aircraft sinks, while the barometer and the estimate stay where they were.
void drift_barometer(Moment& now) {
  if (!now.is_faulty(20)) return;
  now.height_error = 0.8 * (now.time - fault_time);
  now.barometer_error += now.height_error;
  now.height -= now.height_error;
  now.climb = -0.8;
}

// The aircraft climbs at full throttle, since its estimate sinks.
void mislead_accelerometers(Moment& now) {
  if (!now.is_faulty(12)) return;
  now.height += 3 * (now.time - fault_time);
  now.height_error = -4 * (now.time - fault_time);
  now.climb = 3;
  now.climb_error = -6;
  now.throttle = 100;
  now.motors = {1930, 1930, 1930, 1930};
}

void freeze_gps(Moment& now) {
  now.north = now.is_faulty() ? 0 : 0.2 * noise_at(now);
  now.roll = now.target_roll = 2 * now.roll;
}

// Its commands are those of a hover throughout, as where another controller drives the motors.
void spin(Moment& now) {
  if (!now.is_faulty()) return;
  now.rates = {0, 0, -std::min(900 * (now.time - fault_time), 1400.0)};
}

void stop_motor_3_at_its_esc(Moment& now) {
  weaken_motor_3(now);
  if (is_damaged(now)) now.speed_shares[2] = 0.3;
}

void oscillate(Moment& now) {
  if (!now.is_faulty(18)) return;
  const double wave = std::sin(11 * now.time);
  now.motors = {std::round(1550 - 400 * wave), std::round(1550 + 400 * wave),
                std::round(1550 + 400 * wave), std::round(1550 - 400 * wave)};
  now.roll += 12 * wave;
}

void land_in_air(Moment& now) {
  if (now.is_faulty(0.3)) now.is_flying = false;
  if (now.time >= fault_time) now.throttle = 0;
  now.fall_from(fault_time + 0.1);
}

void stop_engine(Moment& now) {
  if (now.time < fault_time || !now.is_flying) return;
  now.forward_throttle = 100;
  now.ground_speed = std::max(20 - 5 * (now.time - fault_time), 11.0);
  now.airspeed += now.ground_speed - 20;
  now.height = std::min(now.height, std::max(18 - (now.time - fault_time), 0.0));
  now.climb = now.height > 0 ? -1 : 0;
}

void stall_wing(Moment& now) {
  if (now.time < fault_time - 1) return;
  now.fall_from(fault_time);
  now.ground_speed = now.height > 0 ? 12 : 0;
  now.airspeed = now.ground_speed + 0.1 * noise_at(now);
  now.pitch = now.climb < 0 ? 10 : 0;
}

void jam_aileron(Moment& now) {
  if (now.is_faulty(10)) now.roll = std::remainder(150 * (now.time - fault_time), 360);
}

void block_pitot(Moment& now) {
  if (!now.is_faulty()) return;
  now.airspeed = 2;
  now.ground_speed += (now.time - fault_time) / 2;
  now.airspeed_is_healthy = now.time < fault_time + 6;
}

void stay_in_transition(Moment& now) {
  now.vtol_state = now.is_faulty() ? 1 : 3;
  now.forward_throttle = now.is_faulty() ? 100 : 0;
  now.airspeed = now.ground_speed = 1;
}

void spoil_standbys(Moment& now) {
  if (now.is_faulty()) now.standby = {.ratio = 3, .field = 900, .barometer_error = 20, .fix = 1};
}

}  // namespace

const std::vector<ScriptedFault>& scripted_faults() {
  const std::vector tlogs = {Dress::tlog};
  const std::vector ulogs = {Dress::ulog};
  const std::vector dataflash = {Dress::dataflash};
  const std::vector ardupilot = {Dress::tlog, Dress::dataflash};
  const std::vector onboard = {Dress::dataflash, Dress::ulog};
  const std::vector every = {Dress::tlog, Dress::dataflash, Dress::ulog};
  const Staging plane{.mav_type = plane_type};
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
    {"no_compass", "compass", {"compass.field_low", "compass.health"}, unplug_compass, tlogs},
    {"gps_loss", "gps", {"gps.loss", "gps.satellites", "gps.hdop", "gps.accuracy"}, lose_gps},
    {"gps_glitch", "gps", {"gps.glitch", "estimator.position", "estimator.velocity",
                           "estimator.failsafe"}, glitch_gps},
    {"estimator", "estimator", {"estimator.height"},
     [](Moment& now) { now.height_ratio = now.is_faulty() ? 2 : 0.1; }},
    {"battery", "battery", {"battery.cell", "battery.charge", "battery.sag"}, collapse_battery},
    {"set_voltage", "battery", {"battery.low"}, collapse_battery, tlogs},
    {"rc", "rc", {"rc.loss", "autopilot.report"}, lose_rc},
    {"brownout", "power", {"supply.low", "supply.swing", "log.ends_airborne"}, brown_out},
    {"reboot", "power", {"log.reboot"}, reboot, tlogs},
    {"disarm", "unknown", {"crash.disarm"}, disarm_aloft},
    {"link_cut", "link", {"link.loss", "failsafe.active"}, cut_link, tlogs},
    {"weak_link", "link", {"link.weak"},
     [](Moment& now) { now.frame_loss = now.time >= fault_time ? 0.7 : 0; }, tlogs, {}, 8},
    {"frozen_barometer", "barometer", {"barometer.stale"}, freeze_barometer},
    {"drifting_barometer", "barometer", {"barometer.error"}, drift_barometer, every, {}, 6},
    {"unhealthy_barometer", "barometer", {"barometer.health"},
     [](Moment& now) { now.barometer_is_healthy = !now.is_faulty(); }, ardupilot},
    {"wrong_height", "estimator", {"estimator.drift", "estimator.climb"}, mislead_accelerometers,
     every, {}, 6},
    {"silent_compass", "compass", {"compass.stale"},
     [](Moment& now) { now.compass_is_logged = !now.is_faulty(); }, onboard},
    {"dropped_compass", "compass", {"compass.unused"},
     [](Moment& now) { if (now.is_faulty()) { now.field = 620; now.compass_ratio = 0; } }, ulogs},
    {"frozen_gps", "gps", {"gps.stale"}, freeze_gps},
    {"spin", "motor", {"attitude.spin"}, spin},
    {"slow_esc", "motor 3", {"motor.speed"}, stop_motor_3_at_its_esc, dataflash,
     {.has_esc_speeds = true}},
    {"oscillation", "tuning", {"tuning.motors", "tuning.attitude"}, oscillate, every, {}, 3},
    {"landed_in_air", "land_detector", {"land.in_air"}, land_in_air, ulogs},
    {"engine", "thrust", {"drive.loss"}, stop_engine, ardupilot, plane, 2.5},
    {"stall", "stall", {"wing.stall", "crash.impact"}, stall_wing, ardupilot, plane},
    {"aileron", "control", {"control.tracking"}, jam_aileron, ardupilot, plane},
    {"pitot", "airspeed", {"airspeed.health", "airspeed.stale", "airspeed.mismatch", "airspeed.low"},
     block_pitot, ardupilot, plane},
    {"transition", "thrust", {"drive.transition"}, stay_in_transition, tlogs, {.mav_type = vtol_type}},
    {"standbys", "warn estimator, gps, barometer, compass",
     {"barometer.standby", "estimator.standby", "compass.standby", "gps.standby"}, spoil_standbys,
     dataflash, {.has_standbys = true}},
    {"heavy", "warn thrust", {"thrust.margin"}, [](Moment& now) { now.throttle *= 2.1; }, every, {}, 10},
    {"busy", "warn processor", {"processor.load"},
     [](Moment& now) { now.load = now.time >= fault_time ? 99 : 30; }},
    {"gap", "warn logging", {"log.gap"}, [](Moment& now) { now.is_logged = !now.is_faulty(1.2); },
     onboard},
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
