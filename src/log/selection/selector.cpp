#include <algorithm>
#include <utility>

#include "mavloom/log/selection.hpp"
#include "mavloom/os/wildcards.hpp"

namespace mavloom::log {

bool Selection::is_backwards() const {
  return from && to && from->is_absolute == to->is_absolute && from->time_us > to->time_us;
}

Selector::Selector(Selection selection) : selection_(std::move(selection)) {}

void Selector::restart() {
  elapsed_ = {};
  rules_.clear();
}

Unmatched Selector::unmatched() const {
  Unmatched result;
  for (const std::string& pattern : selection_.types) {
    if (!matched_types_.contains(pattern)) result.types.push_back(pattern);
  }
  for (const Condition& condition : selection_.conditions) {
    if (!matched_conditions_.contains(condition.text()))
      result.conditions.push_back(condition.text());
  }
  return result;
}

Selector::TypeRule Selector::rule_for(const RecordType& type) {
  const auto names_type = [&](const std::string& pattern) {
    return os::matches_wildcards(pattern, type.name);
  };
  TypeRule rule{selection_.types.empty()};
  for (const std::string& pattern : selection_.types) {
    if (!names_type(pattern)) continue;
    matched_types_.insert(pattern);
    rule.is_included = true;
  }
  if (!rule.is_included || std::ranges::any_of(selection_.excluded_types, names_type)) return {};
  for (const Condition& condition : selection_.conditions) {
    auto test = condition.test_for(type);
    rule.is_included = rule.is_included && test;
    if (!test) continue;
    matched_conditions_.insert(condition.text());
    rule.tests.push_back(std::move(test));
  }
  return rule;
}

bool Selector::includes_source_and_time(const Record& record) const {
  if (selection_.epoch && *selection_.epoch != record.epoch) return false;
  const auto is_sender = [&](wire::Address wanted) {
    return record.source && wanted.includes(*record.source);
  };
  if (!selection_.sources.empty() && std::ranges::none_of(selection_.sources, is_sender))
    return false;
  const auto time_for = [&](const TimeBound& bound) {
    return bound.is_absolute ? record.time_us.value_or(0) : elapsed_.of(record);
  };
  return (!selection_.from || time_for(*selection_.from) >= selection_.from->time_us) &&
         (!selection_.to || time_for(*selection_.to) <= selection_.to->time_us);
}

bool Selector::includes(const Record& record) {
  if (selection_.from || selection_.to) elapsed_.advance(record);
  if (record.type == nullptr) return includes_source_and_time(record);
  if (record.type->index >= rules_.size()) rules_.resize(record.type->index + 1);
  std::optional<TypeRule>& rule = rules_[record.type->index];
  if (!rule) rule = rule_for(*record.type);
  return rule->is_included && includes_source_and_time(record) &&
         std::ranges::all_of(rule->tests,
                             [&](const Condition::Test& test) { return test(record); });
}

}  // namespace mavloom::log
