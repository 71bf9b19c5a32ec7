#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/episodes.hpp"

namespace mavloom::analysis {

/// A signal as a rule sees it.
struct Trace {
  Signal signal;
  std::vector<const Signal*> inputs;  ///< Others that it draws on, to be quoted with it.
  std::optional<double> limit;        ///< In place of the rule's threshold.
  std::string limit_source;
  std::string cannot_clear;  ///< Why it may show the fault, but never its absence.
  std::string inapplicable;  ///< Why the rule does not apply to this flight.
};

/// One flight's traces: the log's signals cut to its time, and those computed from them.
class Scene {
 public:
  Scene(const History& history_of_session, const Episode& its_episode);

  /// A signal of the log, in and just around the flight.
  Points logged(std::string_view id) const { return within(history.points(id), window); }
  Points points(std::string_view id) const;
  const Trace* find(std::string_view id) const;

  /// A trace with the records of `basis`, and the values that `compute` gives for each of them in
  /// turn. Null if there is no basis.
  template <class Compute>
  Trace* derive(std::string id, std::string unit, const Signal* basis, Compute compute) {
    Trace* trace = copy(std::move(id), std::move(unit), basis);
    if (trace == nullptr) return nullptr;
    for (Point& point : trace->signal.points) point.value = compute(point);
    return trace;
  }
  Trace* copy(std::string id, std::string unit, const Signal* basis);
  Trace* copy(std::string_view id);

  /// Those of the log's signals that exist.
  std::vector<const Signal*> inputs(std::initializer_list<std::string_view> ids) const;
  std::vector<Evidence> quote(const Trace& trace, const Point& point) const;
  std::vector<Evidence> quote(const Signal& signal, const Point& point) const;

  /// From the first takeoff to the last landing; empty if it never flew.
  Span aloft() const;

  const History& history;
  const Episode& episode;
  const Span window;
  std::map<std::string, Trace, std::less<>> traces;
  std::optional<int> stepped_motor;  ///< From 0: the one that "motor.step" is about.
};

void derive_attitude(Scene& scene);
void derive_motors(Scene& scene);
void derive_thrust(Scene& scene);
void derive_sensors(Scene& scene);
void derive_power(Scene& scene);
void derive_links(Scene& scene);
void derive_ending(Scene& scene);

}  // namespace mavloom::analysis
