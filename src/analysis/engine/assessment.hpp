#pragma once

#include <span>
#include <vector>

#include "analysis/engine/rule_evaluation.hpp"
#include "analysis/engine/subject.hpp"
#include "analysis/flight/outcome.hpp"

namespace mavloom::analysis {

/// What every rule found in one flight, and how the flight went.
class Assessment {
 public:
  /// Evaluates each rule for instance 0, and for every other instance that its signal has.
  /// `of_flight` must outlive this.
  Assessment(const FlightSignals& of_flight, Subjects subjects,
             std::span<const RuleOverride> overrides);

  /// A rule or an instance that was not evaluated is unassessable, without signal or threshold.
  const RuleEvaluation& of(RuleKey key) const;
  bool is_triggered(RuleKey key) const { return of(key).result.state == RuleState::triggered; }
  bool applies(RuleKey key) const { return of(key).result.state != RuleState::not_applicable; }

  /// Every rule and instance that was evaluated, in the order of the report.
  std::span<const RuleKey> keys() const { return keys_; }

  const FlightOutcome& outcome() const { return outcome_; }

  /// If the log ends in the crash, clears the rules of `subject` that lacked only the flight's end.
  /// Those of a part that `has_failed` might have triggered had the log gone on, so they stay open.
  void clear_until_crash(const Subject& subject, bool has_failed);

  /// Moves the results out, in the order of the report.
  std::vector<RuleResult> take_results() &&;

  const FlightSignals& flight;

 private:
  void mark_symptoms();

  std::vector<RuleKey> keys_;
  std::vector<RuleEvaluation> evaluations_;  // There is one for each key.
  RuleEvaluation not_evaluated_;
  FlightOutcome outcome_;
};

}  // namespace mavloom::analysis
