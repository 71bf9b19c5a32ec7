#include "analysis/response/loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "analysis/math/series.hpp"

namespace mavloom::analysis::response {
namespace {

using AxisNames = std::array<std::string_view, 3>;

constexpr AxisNames axis_words = {"roll", "pitch", "yaw"};
constexpr AxisNames axis_letters = {"R", "P", "Y"};
constexpr AxisNames ardupilot_axes = {"RLL", "PIT", "YAW"};
constexpr AxisNames ardupilot_plane_axes = {"RLL", "PTCH", "YAW"};
constexpr AxisNames px4_axes = {"ROLL", "PITCH", "YAW"};
constexpr std::size_t yaw_index = 2;
constexpr std::uint64_t steering_tuning_axis = 5;  // PID_TUNING_STEER
constexpr double degrees_per_centidegree = 0.01;

constexpr std::string_view plane_logging =
    "Set bits 0 and 20 (Fast and Fullrate Attitude) of LOG_BITMASK, and read the on-board log.";
constexpr std::string_view received_times =
    "Telemetry does not say exactly when each sample was taken.";

LoopNeeds needs_of(RateAxis axis, Actuators actuators) {
  constexpr LoopNeeds rotor_tilt{.horizon_s = 1, .min_sample_hz = 40};
  constexpr LoopNeeds rotor_yaw{.horizon_s = 2, .min_sample_hz = 40};
  constexpr LoopNeeds in_fluid{.horizon_s = 2, .min_sample_hz = 20};
  constexpr LoopNeeds on_surface{.horizon_s = 3, .min_sample_hz = 8};
  if (actuators == Actuators::rotors) return axis == RateAxis::yaw ? rotor_yaw : rotor_tilt;
  return actuators == Actuators::steering ? on_surface : in_fluid;
}

std::string_view flying_advice(Actuators actuators) {
  switch (actuators) {
    case Actuators::rotors:
      return "In calm air, flick the stick of each axis sharply both ways for 20 s, in a mode that "
             "holds only the attitude or the height.";
    case Actuators::surfaces:
      return "In calm air and at a steady speed, move the stick of each axis sharply both ways for "
             "30 s, in a stabilised mode such as FBWA.";
    case Actuators::steering:
      return "At a steady speed, steer sharply both ways for 30 s in ACRO.";
    case Actuators::thrusters:
      return "In still water, move the stick of each axis sharply both ways for 30 s in STABILIZE.";
  }
  return {};
}

LoopDefinition bare_loop(std::size_t index, Actuators actuators) {
  const auto axis = static_cast<RateAxis>(index);
  return {.axis = axis,
          .actuators = actuators,
          .needs = needs_of(axis, actuators),
          .how_to_fly = flying_advice(actuators)};
}

void add_gains(LoopDefinition& loop, const std::string& prefix) {
  for (const std::string_view term :
       {"K", "P", "I", "D", "FF", "VFF", "D_FF", "FILT", "FLTT", "FLTE", "FLTD", "SMAX", "PDMX"})
    loop.gains.push_back(fmt::format("{}_{}", prefix, term));
}

LoopSource pid_record(const std::string& message, double degrees_per_unit, bool is_filtered) {
  return {.target = {message, "Tar"},
          .measured = {message, "Act"},
          .degrees_per_unit = degrees_per_unit,
          .is_target_filtered = is_filtered};
}

// ArduPilot's ATTITUDE_TARGET is no source: it holds only the feed-forward part of the target.
LoopSource pid_tuning(std::uint64_t axis, double degrees_per_unit) {
  return {{"PID_TUNING", "desired", axis},
          {"PID_TUNING", "achieved", axis},
          degrees_per_unit,
          Trust::poor,
          received_times};
}

LoopDefinition ardupilot_rotor_loop(const SessionReport& session, std::size_t index,
                                    Actuators actuators) {
  const bool is_quadplane = session.vehicle == autopilot::VehicleKind::vtol;
  // Copter 3.4 renamed the gains, and went from centidegrees to degrees.
  const bool is_before_3_4 = find_parameter(session, "RATE_RLL_P") != nullptr;
  const std::string letter(axis_letters[index]);
  LoopDefinition loop = bare_loop(index, actuators);
  loop.sources = {
      {{"RATE", letter + "Des"}, {"RATE", letter}, is_before_3_4 ? degrees_per_centidegree : 1},
      pid_record((is_quadplane ? "PIQ" : "PID") + letter, degrees_per_radian, true),
      pid_tuning(index + 1, degrees_per_radian)};
  const std::string_view prefix = is_quadplane ? "Q_A_RAT" : is_before_3_4 ? "RATE" : "ATC_RAT";
  add_gains(loop, fmt::format("{}_{}", prefix, ardupilot_axes[index]));
  loop.gains.emplace_back("INS_GYRO_FILTER");
  loop.how_to_log = is_quadplane
                        ? plane_logging
                        : "Set bit 0 (Fast Attitude) of LOG_BITMASK, and read the on-board log.";
  return loop;
}

LoopDefinition ardupilot_surface_loop(std::size_t index) {
  LoopDefinition loop = bare_loop(index, Actuators::surfaces);
  loop.sources = {pid_record(fmt::format("PID{}", axis_letters[index]), 1, false),
                  pid_tuning(index + 1, 1)};
  add_gains(loop, fmt::format("{}_RATE", ardupilot_plane_axes[index]));
  if (index != yaw_index) add_gains(loop, fmt::format("{}2SRV", ardupilot_plane_axes[index]));
  loop.gains.emplace_back("INS_GYRO_FILTER");
  loop.how_to_log = plane_logging;
  return loop;
}

LoopDefinition ardupilot_steering_loop() {
  LoopDefinition loop = bare_loop(yaw_index, Actuators::steering);
  loop.sources = {{{"STER", "DesTurnRate"}, {"STER", "TurnRate"}},
                  pid_record("PIDS", degrees_per_radian, true),
                  pid_tuning(steering_tuning_axis, 1)};
  add_gains(loop, "ATC_STR_RAT");
  loop.how_to_log = "Set bit 13 (Steering) of LOG_BITMASK, and read the on-board log.";
  return loop;
}

// `body_index` is the axis of the logged vectors about which the loop turns the vehicle.
LoopDefinition px4_loop(std::size_t index, std::size_t body_index, Actuators actuators) {
  const std::string word(axis_words[body_index]);
  const FieldName target{"vehicle_rates_setpoint", word};
  LoopDefinition loop = bare_loop(index, actuators);
  loop.sources = {{target,
                   {"vehicle_angular_velocity", fmt::format("xyz[{}]", body_index)},
                   degrees_per_radian},
                  {target, {"vehicle_attitude", word + "speed"}, degrees_per_radian},
                  {target, {"control_state", word + "_rate"}, degrees_per_radian},
                  {{"ATTITUDE_TARGET", fmt::format("body_{}_rate", word)},
                   {"ATTITUDE", word + "speed"},
                   degrees_per_radian,
                   Trust::poor,
                   received_times}};
  add_gains(loop, actuators == Actuators::surfaces ? fmt::format("FW_{}R", axis_letters[index])
                                                   : fmt::format("MC_{}RATE", px4_axes[index]));
  loop.gains.insert(loop.gains.end(), {"IMU_GYRO_CUTOFF", "IMU_DGYRO_CUTOFF"});
  if (actuators == Actuators::rotors && index == yaw_index)
    loop.gains.emplace_back("MC_YAW_TQ_CUTOFF");
  loop.how_to_log = "Set bit 4 (High rate) of SDLOG_PROFILE, reboot, and read the on-board log.";
  return loop;
}

LoopDefinition px4_steering_loop() {
  LoopDefinition loop = bare_loop(yaw_index, Actuators::steering);
  loop.sources = {{{"rover_rate_status", "adjusted_yaw_rate_setpoint"},
                   {"rover_rate_status", "measured_yaw_rate"},
                   degrees_per_radian}};
  add_gains(loop, "RO_YAW_RATE");
  loop.how_to_log = "List rover_rate_status in etc/logging/logger_topics.txt on the SD card.";
  return loop;
}

bool has_value(const SessionReport& session, std::string_view name, double value) {
  const SessionParameter* parameter = find_parameter(session, name);
  return parameter != nullptr && parameter->value == value;
}

void add_loops(const SessionReport& session, Actuators actuators,
               std::vector<LoopDefinition>& loops) {
  const bool is_px4 = session.autopilot == autopilot::Family::px4;
  if (actuators == Actuators::steering) {
    loops.push_back(is_px4 ? px4_steering_loop() : ardupilot_steering_loop());
    return;
  }
  // PX4 logs a tailsitter in its hovering frame, in which the wing's roll and yaw change places.
  const bool is_turned = actuators == Actuators::surfaces &&
                         session.vehicle == autopilot::VehicleKind::vtol &&
                         has_value(session, "VT_TYPE", 0);
  for (std::size_t index = 0; index <= yaw_index; ++index) {
    if (is_px4) {
      loops.push_back(px4_loop(index, is_turned ? yaw_index - index : index, actuators));
    } else if (actuators != Actuators::surfaces) {
      loops.push_back(ardupilot_rotor_loop(session, index, actuators));
    } else if (index != yaw_index || has_value(session, "YAW_RATE_ENABLE", 1)) {
      loops.push_back(ardupilot_surface_loop(index));
    }
  }
}

std::vector<Actuators> actuators_of(autopilot::VehicleKind vehicle) {
  using enum autopilot::VehicleKind;
  if (vehicle == vtol) return {Actuators::rotors, Actuators::surfaces};
  if (vehicle == plane) return {Actuators::surfaces};
  if (vehicle == rover) return {Actuators::steering};
  return {vehicle == submarine ? Actuators::thrusters : Actuators::rotors};
}

}  // namespace

std::string FieldName::expression() const {
  return instance ? fmt::format("{}[{}].{}", message, *instance, field) : message + "." + field;
}

std::vector<LoopDefinition> loops_of(const SessionReport& session) {
  std::vector<LoopDefinition> loops;
  for (const Actuators actuators : actuators_of(session.vehicle))
    add_loops(session, actuators, loops);
  return loops;
}

bool is_under_rate_control(const SessionReport& session, Actuators actuators,
                           std::string_view mode) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> modes) {
    return std::ranges::find(modes, mode) != modes.end();
  };
  if (session.autopilot == autopilot::Family::px4)
    return actuators == Actuators::rotors || mode != "MANUAL";
  // A tuning mode tries gains that it does not log.
  if (is_one_of({"AUTOTUNE", "QAUTOTUNE", "MANUAL", "TURTLE", "THROW", "FLIP", "MOTORDETECT"}))
    return false;
  if (actuators == Actuators::surfaces) return !is_one_of({"STABILIZE", "TRAINING"});
  return actuators != Actuators::steering || mode != "HOLD";
}

std::optional<double> target_cutoff_hz(std::span<const LoopGain> gains) {
  const auto found = std::ranges::find_if(
      gains, [](const LoopGain& gain) { return gain.name.ends_with("_FLTT") && gain.value >= 0; });
  return found != gains.end() ? std::optional(found->value) : std::nullopt;
}

FieldName rate_control_flag() { return {"vehicle_control_mode", "flag_control_rates_enabled"}; }

const SessionParameter* find_parameter(const SessionReport& session, std::string_view name) {
  const auto found =
      std::ranges::lower_bound(session.parameters, name, {}, &SessionParameter::name);
  return found != session.parameters.end() && found->name == name ? &*found : nullptr;
}

}  // namespace mavloom::analysis::response
