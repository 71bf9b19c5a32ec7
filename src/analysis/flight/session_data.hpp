#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flight/signal_definition.hpp"
#include "analysis/flight/time_series.hpp"
#include "analysis/flight/vehicle_kinds.hpp"

namespace mavloom::analysis {

/// What an autopilot's text, error or event is about.
/// Reports of the same moment are listed in this order.
enum class AlertTopic : std::uint8_t {
  none,
  rc,
  link,
  battery,
  gps_loss,
  other_failsafe,
  gps_glitch,
  estimator,
  compass,
  vibration,
  thrust,
  crash,
};

/// A fault that the autopilot itself reported.
struct Alert {
  AlertTopic topic = AlertTopic::none;
  std::string text;
  Evidence evidence;

  double time() const { return evidence.time; }
};

/// The commands of a multicopter's motors, in microseconds. All come from the same records.
struct MotorOutputs {
  std::vector<TimeSeries> commands;  ///< Motor 1 comes first.
  /// The next three hold ArduCopter's defaults unless the log has its parameters.
  double floor_us = 1150;
  double ceiling_us = 1950;
  double expo = 0.65;  ///< The share of thrust that goes with the square of the command.
  bool has_known_limits = false;

  /// The first motor's points, with a source that quotes every motor. There must be commands.
  TimeSeries all_together() const;
  double middle_us() const { return (floor_us + ceiling_us) / 2; }
  /// The share of full thrust that a command asks for, from 0 to 1.
  double thrust(double command_us) const;
  double mean_thrust(std::size_t index) const;
};

/// How a session was recorded, in terms that name no format.
struct Recording {
  /// A ground station recorded it from the telemetry link. Otherwise it was written on board.
  bool is_received = false;
  /// The recorder runs only while the vehicle is armed.
  bool is_only_while_armed = false;
  /// For how long the ground station went on recording after the vehicle's last record.
  double continues_for_s = 0;
  /// The recording holds other systems too, such as the ground station or a radio.
  bool has_other_senders = false;

  /// Tells the user what to record, and how often, to get a logged signal at a rate.
  std::function<std::string(const SignalDefinition& signal, double rate_hz)> advice_for_signal;
  /// These tell the user what would give the kind of vehicle, and the parameters.
  std::string_view advice_for_vehicle;
  std::string_view advice_for_parameters;
};

/// Everything that is known of one session, in terms that do not depend on the log's format. It
/// holds no reference to the log.
struct SessionData {
  SessionReport report;
  Recording recording;
  std::map<SignalKey, TimeSeries> logged;
  MotorOutputs motors;
  std::vector<Alert> alerts;  ///< In time order.
  /// Some logs record only the changes of these two states: 1 is armed or off the ground.
  Points arming_events;
  Points liftoff_events;
  std::vector<Span> aerobatics;  ///< The times in modes that put no bound on the attitude.

  /// The first record of the next boot, if one follows within a minute.
  std::optional<Evidence> reboot;
  /// When the records of the joined log end, if there is one.
  std::optional<double> joined_end;
  /// For each sender of another system, the offsets of its heartbeats among this session's
  /// received records.
  std::vector<std::vector<std::uint64_t>> station_heartbeats;

  /// Null, or no points, if the log lacks the signal.
  const TimeSeries* find(SignalKey key) const;
  Points points(SignalKey key) const;
  /// The instances of a signal that the log has, in rising order.
  std::vector<int> instances_of(const SignalDefinition& signal) const;
  /// The value of the first of these parameters that the log has, or NaN.
  double parameter(std::initializer_list<std::string_view> names) const;

  bool is_px4() const { return report.autopilot == autopilot::Family::px4; }
  bool is_of_known_kind() const { return report.vehicle != autopilot::VehicleKind::unknown; }
  bool is_rotorcraft() const { return rotorcraft_kinds.contains(report.vehicle); }
  bool stays_on_surface() const { return surface_kinds.contains(report.vehicle); }
};

/// The instances of `signal` among the keys of `all`, in rising order.
template <class Value>
std::vector<int> instances_in(const std::map<SignalKey, Value>& all,
                              const SignalDefinition& signal) {
  std::vector<int> instances;
  for (auto each = all.lower_bound(signal); each != all.end() && each->first.definition == &signal;
       ++each) {
    instances.push_back(each->first.instance);
  }
  return instances;
}

}  // namespace mavloom::analysis
