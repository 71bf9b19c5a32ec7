#pragma once

#include <forward_list>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/flight/armed_period.hpp"
#include "analysis/flight/regimes.hpp"

namespace mavloom::analysis {

/// A signal in and just around one flight, with what its subject tells the rules about it.
struct FlightSignal : TimeSeries {
  /// Other signals that it draws on, which are quoted with it.
  std::vector<const TimeSeries*> inputs;
  /// A threshold that the log gives, in place of the rule's own, and where it comes from.
  std::optional<double> limit;
  std::string_view limit_source;
  /// If not empty: why the signal may show the fault, but never its absence.
  std::string_view cannot_clear;
  /// If not empty: why its rules do not apply to this flight.
  std::string_view inapplicable;
  /// Its values are unknown in aerobatic modes, where any attitude may be intended.
  bool ignores_aerobatics = false;
  bool is_standby = false;  ///< It is from a sensor that the vehicle did not fly by.
  int motor = 0;            ///< For a signal that singles out one motor: which, from 0.

  /// The logged values behind a point: its own, and the nearest of each input.
  std::vector<Evidence> quote_with_inputs(std::size_t index) const;
};

/// The signals of one flight, which the subjects add. The rules judge them, and the report lists
/// them. Pointers to them stay valid as more are added.
class FlightSignals {
 public:
  /// Both must outlive this.
  FlightSignals(const SessionData& of_session, const ArmedPeriod& of_period);

  /// The points of a logged signal in `window`, whether or not it was added.
  Points logged(SignalKey key) const { return within(session.points(key), window); }
  /// Those of the logged signals that exist, for `FlightSignal::inputs`.
  std::vector<const TimeSeries*> inputs(std::initializer_list<SignalKey> keys) const;

  /// Each of these adds a signal and returns it, or returns null if there is nothing to add. They
  /// take the part of a series that lies in `window`, without a copy.
  FlightSignal* add_logged(SignalKey key) { return add(key, session.find(key)); }
  FlightSignal* add(SignalKey key, const TimeSeries* series);
  /// The signal has the records of `basis`, and the value that `compute` gives for each `Reading`.
  template <class Compute>
  FlightSignal* derive(SignalKey key, const TimeSeries* basis, Compute compute) {
    FlightSignal* signal = add(key, basis);
    if (signal != nullptr) signal->points = transformed(signal->points, std::move(compute));
    return signal;
  }

  /// The same for a signal that changes slowly, which needs only a few records a second.
  template <class Compute>
  FlightSignal* derive_slow(SignalKey key, const TimeSeries* basis, Compute compute) {
    FlightSignal* signal = add(key, basis);
    if (signal != nullptr) signal->points = transformed(few_of(signal->points), std::move(compute));
    return signal;
  }

  /// Keeps a series that is only an input of others, for as long as these signals.
  const TimeSeries* keep(TimeSeries series) { return &kept_.emplace_front(std::move(series)); }
  /// Adds the instance of `logged`, other than the one in use, for which `badness` gives the most.
  FlightSignal* add_worst_standby(SignalKey key, const SignalDefinition& logged,
                                  double (*badness)(const Points& points));

  /// Null, or no points, if the signal was not added.
  const FlightSignal* find(SignalKey key) const;
  Points points(SignalKey key) const;
  std::vector<int> instances_of(const SignalDefinition& signal) const;

  /// The autopilot's reports from arming to landing: all of them, or those on one topic.
  std::vector<const Alert*> alerts() const;
  std::vector<const Alert*> alerts_about(AlertTopic topic) const;

  /// All that were added, by id and instance. They share their storage with these.
  std::vector<Signal> for_report() const;

  const SessionData& session;
  const ArmedPeriod& period;
  const Span window;  ///< The armed and watched time, with a margin.
  const Regimes regimes;

 private:
  Points few_of(const Points& points);

  std::map<SignalKey, FlightSignal> added_;
  std::forward_list<TimeSeries> kept_;
  // All that are derived from one signal share the records that were chosen from it.
  std::vector<std::pair<Points, Points>> thinned_;
};

}  // namespace mavloom::analysis
