#include <fmt/core.h>

#include <cmath>

#include "analysis/subjects/subjects.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {
namespace {

const Rule* find_rule(std::string_view id) {
  for (const Subject* subject : all_subjects()) {
    for (const Rule* rule : subject->rule_list) {
      if (rule->id == id) return rule;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<RuleDefinition> rule_definitions() {
  std::vector<RuleDefinition> definitions;
  for (const Subject* subject : all_subjects()) {
    for (const Rule* rule : subject->rule_list) {
      definitions.push_back({rule->id, rule->title, rule->unit(), rule->fault == FaultSide::below,
                             rule->threshold, rule->hold_s, rule->source});
    }
  }
  return definitions;
}

Result<> check_override(const RuleOverride& change) {
  constexpr double max_hold_s = 3600;
  const Rule* rule = find_rule(change.rule);
  if (rule == nullptr)
    return fail(ErrorCode::not_found, fmt::format("there is no rule '{}'", change.rule));
  if (rule->signal == nullptr)
    return fail(ErrorCode::invalid_argument,
                fmt::format("{} has no threshold or hold time", change.rule));
  if (change.threshold && !(*change.threshold >= 0 && std::isfinite(*change.threshold))) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the threshold of {} cannot be negative or infinite", change.rule));
  }
  if (change.hold && rule->hold_s == 0)
    return fail(ErrorCode::invalid_argument, fmt::format("{} has no hold time", change.rule));
  // Without a hold time, a fault could hide between any two samples.
  if (change.hold && !(*change.hold > 0 && *change.hold <= max_hold_s)) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("the hold time of {} must be above 0 and at most {} s", change.rule,
                            max_hold_s));
  }
  return {};
}

}  // namespace mavloom::analysis
