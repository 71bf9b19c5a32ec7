#include <algorithm>
#include <cmath>
#include <utility>

#include "mavloom/log/selection.hpp"
#include "mavloom/os/wildcards.hpp"

namespace mavloom::log {
namespace {

bool is_since_boot(const std::optional<TimeBound>& bound) {
  return bound && bound->is_absolute && !is_unix_time(bound->time_us);
}

// A record goes by the clock of its own vehicle. A ground station's goes by the first vehicle's.
std::size_t index_of_session(const std::vector<BootSession>& sessions, const Record& record) {
  const auto closeness = [&](const BootSession& session) {
    if (!session.holds(record.offset)) return 0;
    if (session.source == record.source) return 3;
    return session.source && record.source && session.source->system == record.source->system ? 2
                                                                                              : 1;
  };
  return static_cast<std::size_t>(std::ranges::max_element(sessions, {}, closeness) -
                                  sessions.begin());
}

}  // namespace

bool Selection::is_backwards() const {
  return from && to && from->is_absolute == to->is_absolute && from->time_us > to->time_us;
}

Selector::Selector(Selection selection) : selection_(std::move(selection)) {}

Selector::Selector(Selection selection, const Reader& reader) : Selector(std::move(selection)) {
  restart(reader);
}

void Selector::restart(const Reader& reader) {
  restart();
  if (!is_since_boot(selection_.from) && !is_since_boot(selection_.to)) return;
  // If the log has changed, the caller's own pass fails too.
  if (auto sessions = read_sessions(reader)) sessions_ = std::move(*sessions);
}

void Selector::restart() {
  sessions_.clear();
  session_by_sender_.clear();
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

bool Selector::includes_source_and_time(const Record& record) {
  if (selection_.epoch && *selection_.epoch != record.epoch) return false;
  const auto is_sender = [&](wire::Address wanted) {
    return record.source && wanted.includes(*record.source);
  };
  if (!selection_.sources.empty() && std::ranges::none_of(selection_.sources, is_sender))
    return false;
  return (!selection_.from || time_for(*selection_.from, record) >= selection_.from->time_us) &&
         (!selection_.to || time_for(*selection_.to, record) <= selection_.to->time_us);
}

std::int64_t Selector::time_for(const TimeBound& bound, const Record& record) {
  if (!bound.is_absolute) return elapsed_.of(record);
  if (sessions_.empty() || !is_since_boot(bound)) return record.time_us.value_or(0);
  const auto [known, is_new] = session_by_sender_.try_emplace(record.source);
  if (is_new || !sessions_[known->second].holds(record.offset))
    known->second = index_of_session(sessions_, record);
  const BootSession& session = sessions_[known->second];
  if (session.clock != ClockKind::boot) return record.time_us.value_or(0);
  return std::llround(session.time_of(record).seconds * 1e6);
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
