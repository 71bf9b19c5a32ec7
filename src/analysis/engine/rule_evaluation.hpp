#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/engine/excursion.hpp"
#include "analysis/engine/rule.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {

/// The reason of a rule that would be clear if the records went on to the landing.
inline constexpr std::string_view ends_first_reason = "the log ends before the flight does";

/// What one rule found in one flight.
struct RuleEvaluation {
  RuleResult result;
  const FlightSignal* signal = nullptr;  ///< Null if the flight lacks it.
  /// The signal's points as they were judged: good wherever a VTOL was in another regime.
  Points judged;
  /// Its last samples are good, and reach the end of the records.
  bool is_good_to_the_end = false;
  /// Also those that are not confirmed, which trigger nothing but may hint at a cause.
  std::vector<Excursion> excursions;

  /// The threshold that was used, or NaN if there is none.
  double threshold() const { return result.threshold.value_or(unknown_value); }
};

RuleEvaluation evaluate(RuleKey key, const FlightSignals& flight,
                        std::span<const RuleOverride> overrides);

/// A rule's result before anything is known: unassessable.
RuleResult blank_result(RuleKey key);

/// A value as a sentence gives it: "30.5 m/s^2", "12%".
std::string with_unit(double value, std::string_view unit);

}  // namespace mavloom::analysis
