#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flight/alert.hpp"
#include "analysis/flight/motor_outputs.hpp"
#include "analysis/flight/signal_definition.hpp"
#include "analysis/flight/time_series.hpp"
#include "analysis/flight/vehicle_kinds.hpp"

namespace mavloom::analysis {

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
  /// The records go on past this session's end, in the log that it was cut from or on a new clock.
  bool goes_on_elsewhere = false;

  /// Tells the user what would give a logged signal that the session lacks, at a rate.
  std::function<std::string(const SignalDefinition& signal, double rate_hz)> advice_for_signal;
  /// These tell the user what would give the kind of vehicle, and the parameters.
  std::string_view advice_for_vehicle;
  std::string_view advice_for_parameters;
  /// Its date is from a clock that may have been set later, so another date does not refute it.
  bool is_dated_by_clock = false;
  /// The date at the session's time 0, by the vehicle or else by the ground station's stamps.
  std::optional<std::int64_t> utc_at_zero_us;
};

/// Everything that is known of one session, in terms that do not depend on the log's format. It
/// holds no reference to the log.
struct SessionData {
  SessionReport report;
  Recording recording;
  std::map<SignalKey, TimeSeries> logged;
  MotorOutputs motors;
  std::vector<Alert> alerts;  ///< In time order.
  std::vector<Hazard> hazards;
  std::set<int>
      imus_in_use;  ///< The instances of `signals::vibration` that it flew by at any time.
  /// Some logs record only the changes of these two states: 1 is armed or off the ground.
  Points arming_events;
  Points liftoff_events;
  /// Of the parameters that were changed after the last arming.
  std::map<std::string, double, std::less<>> values_when_armed;
  /// The times in modes in which the autopilot holds no height.
  std::vector<Span> manual_throttle;
  std::vector<Span> aerobatics;  ///< The times in modes that put no bound on the attitude.

  /// The first record of the next boot, if one follows within a minute.
  std::optional<Evidence> reboot;
  /// When the records of the joined log end, if there is one.
  std::optional<double> joined_end;
  /// The joined log as it is alone.
  std::shared_ptr<const SessionData> joined;
  /// For each sender of another system, the offsets of its heartbeats among this session's
  /// received records.
  std::vector<std::vector<std::uint64_t>> station_heartbeats;

  /// Null, or no points, if the log lacks the signal.
  const TimeSeries* find(SignalKey key) const;
  Points points(SignalKey key) const;
  /// The instances of a signal that the log has, in rising order.
  std::vector<int> instances_of(const SignalDefinition& signal) const;
  /// The value of the first of these parameters that the log has, as it was armed, or NaN.
  double parameter(std::initializer_list<std::string_view> names) const;

  bool is_px4() const { return report.autopilot == autopilot::Family::px4; }
  bool is_of_known_kind() const { return report.vehicle != autopilot::VehicleKind::unknown; }
  bool is_rotorcraft() const { return rotorcraft_kinds.contains(report.vehicle); }
  bool is_vtol() const { return report.vehicle == autopilot::VehicleKind::vtol; }
  bool can_hover() const { return hovering_kinds.contains(report.vehicle); }
  bool has_wings() const { return winged_kinds.contains(report.vehicle); }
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
