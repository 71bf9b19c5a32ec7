#include "analysis/engine/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mavloom::analysis {

Assessment::Assessment(const FlightSignals& of_flight, Subjects subjects,
                       std::span<const RuleOverride> overrides)
    : flight(of_flight) {
  for (const Subject* subject : subjects) {
    for (const Rule* rule : subject->rule_list) {
      keys_.emplace_back(*rule);
      if (rule->signal == nullptr) continue;
      for (const int instance : flight.instances_of(*rule->signal)) {
        if (instance != 0) keys_.emplace_back(*rule, instance);
      }
    }
  }
  evaluations_.reserve(keys_.size());
  for (const RuleKey key : keys_) evaluations_.push_back(evaluate(key, flight, overrides));
  for (const Subject* subject : subjects) {
    if (subject->find_outcome != nullptr) subject->find_outcome(*this, outcome_);
  }
  mark_symptoms();
}

const RuleEvaluation& Assessment::of(RuleKey key) const {
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return not_evaluated_;
  return evaluations_[static_cast<std::size_t>(found - keys_.begin())];
}

std::vector<RuleResult> Assessment::take_results() && {
  std::vector<RuleResult> results;
  results.reserve(evaluations_.size());
  for (RuleEvaluation& evaluation : evaluations_) results.push_back(std::move(evaluation.result));
  return results;
}

// No flight follows a crash, so a log that ends in one has lost nothing that could have caused it.
void Assessment::clear_until_crash(const Subject& subject, bool has_failed) {
  for (std::size_t i = 0; i < keys_.size() && outcome_.ends_in_crash; ++i) {
    const Rule* rule = keys_[i].rule;
    RuleResult& result = evaluations_[i].result;
    if (result.reason != ends_first_reason || std::ranges::count(subject.rule_list, rule) == 0)
      continue;
    if (has_failed || rule->shows_loss_of_control || !evaluations_[i].is_good_to_the_end) {
      result.reason = "the log ends in the crash, before this could show";
      result.needs = "a log that goes on after the crash";
      continue;
    }
    result.state = RuleState::clear;
    result.reason = fmt::format("sound until the log ends in the crash, at {:.1f} s",
                                flight.period.watched.end);
    result.needs.clear();
  }
}

void Assessment::mark_symptoms() {
  constexpr double impact_duration_s = 1;
  const double after_impact = outcome_.impact.value_or(forever) + impact_duration_s;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    for (RuleFinding& finding : evaluations_[i].result.findings) {
      finding.is_symptom = keys_[i].rule->shows_loss_of_control
                               ? finding.span.begin > after_impact
                               : outcome_.is_aftermath(finding.span);
    }
  }
}

}  // namespace mavloom::analysis
