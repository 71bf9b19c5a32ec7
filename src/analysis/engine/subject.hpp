#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/engine/rule.hpp"

namespace mavloom::analysis {

class Assessment;
struct Candidate;
struct FlightOutcome;

/// One part of an aircraft that can go wrong, with its signals, rules and causes. The engine runs
/// each step for every subject before it takes the next step. A step that is null is skipped.
struct Subject {
  /// For a sentence that lists what was not examined: "the compass". Empty if it is no such part.
  std::string_view name;
  /// If set, a triggered rule that no cause rests on becomes a warning of this kind.
  std::optional<CauseKind> warns_of;
  /// The signals that `add_signals` may add to a flight.
  std::span<const SignalDefinition* const> signal_list;
  /// In the order of the report.
  std::span<const Rule* const> rule_list;

  /// Step 1. It may use the signals of the subjects that are listed before it.
  void (*add_signals)(FlightSignals& flight) = nullptr;
  /// Step 2, once all rules are evaluated.
  void (*find_outcome)(const Assessment& assessment, FlightOutcome& outcome) = nullptr;
  /// Step 3, only if the vehicle flew.
  void (*find_causes)(const Assessment& assessment, std::vector<Candidate>& candidates) = nullptr;
  /// Step 4, once the candidates that are only effects of others have been dropped.
  void (*find_unexplained)(const Assessment& assessment,
                           std::vector<Candidate>& candidates) = nullptr;
};

using Subjects = std::span<const Subject* const>;

}  // namespace mavloom::analysis
