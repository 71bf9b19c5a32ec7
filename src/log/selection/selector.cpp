#include <algorithm>
#include <cmath>
#include <utility>

#include "log/time/session_timing.hpp"
#include "mavloom/log/selection.hpp"
#include "mavloom/os/wildcards.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::log {
namespace {

constexpr const char* no_unix_stamps = "a Unix time, as the log's stamps do not count from 1970";

bool is_since_boot(const std::optional<TimeBound>& bound) {
  return bound && bound->is_absolute && !is_unix_time(bound->time_us);
}

bool is_unix_bound(const std::optional<TimeBound>& bound) {
  return bound && bound->is_absolute && is_unix_time(bound->time_us);
}

bool has_unix_stamps(const BootSession& session) { return is_unix_time(session.timing->zero_us); }

bool is_absolute_bound(const std::optional<TimeBound>& bound) {
  return bound && bound->is_absolute;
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
  const bool is_tlog = is_telemetry(reader.format());
  const auto needs_sessions = is_tlog ? is_since_boot : is_absolute_bound;
  if (!needs_sessions(selection_.from) && !needs_sessions(selection_.to)) return;
  auto sessions = read_sessions(reader);
  if (sessions) {
    sessions_.emplace(std::move(*sessions));
    const bool wants_unix = is_unix_bound(selection_.from) || is_unix_bound(selection_.to);
    if (wants_unix && !is_tlog && std::ranges::none_of(sessions_->sessions(), has_unix_stamps))
      refuse(no_unix_stamps);
  } else if (is_tlog || sessions.error().code != ErrorCode::limit_exceeded) {
    // An on-board log with too many boots needs no sessions, as its stamps are the vehicle's own.
    status_ = fail(sessions.error());
  }
}

void Selector::restart() {
  sessions_.reset();
  status_ = {};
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

const Selector::TypeRule& Selector::known_rule(const RecordType& type) {
  if (type.index >= rules_.size()) rules_.resize(type.index + 1);
  std::optional<TypeRule>& rule = rules_[type.index];
  if (!rule) rule = rule_for(type);
  return *rule;
}

bool Selector::includes_source_and_time(const Record& record) {
  if (selection_.epoch && *selection_.epoch != record.epoch) return false;
  const auto is_sender = [&](wire::Address wanted) {
    return record.source && wanted.includes(*record.source);
  };
  if (!selection_.sources.empty() && std::ranges::none_of(selection_.sources, is_sender))
    return false;
  return (!selection_.from || time_for(*selection_.from, record) >= selection_.from->time_us) &&
         (!selection_.to || time_for(*selection_.to, record) <= selection_.to->time_us) &&
         status_.has_value();
}

std::int64_t Selector::time_for(const TimeBound& bound, const Record& record) {
  if (record.source && !record.time_us && !is_since_boot(bound) && status_) {
    status_ = fail(ErrorCode::invalid_argument,
                   "cannot select by the time of a raw capture, as it has no stamps: count from "
                   "the vehicle's boot instead, with @");
  }
  // "How far into the file" is not a session's time: it runs on across reboots, is the same for
  // all vehicles, and must be known while a log is still growing.
  if (!bound.is_absolute) return elapsed_.of(record);
  return is_unix_time(bound.time_us) ? unix_time_of(record) : boot_time_of(record);
}

std::int64_t Selector::unix_time_of(const Record& record) {
  const bool counts_from_boot = record.time_origin == TimeOrigin::own && record.boot_us;
  if (!sessions_ && !record.source && counts_from_boot) refuse(no_unix_stamps);
  return record.time_us.value_or(0);
}

std::int64_t Selector::boot_time_of(const Record& record) {
  const std::int64_t stamp_us = record.time_us.value_or(0);
  if (!sessions_) {
    if (record.source) {
      refuse("time since boot in a tlog that is still growing");
    } else if (record.time_origin == TimeOrigin::own && is_unix_time(stamp_us)) {
      refuse("time since boot, as the log's stamps count from 1970");
    }
    return stamp_us;
  }
  const BootSession& session = sessions_->sessions()[sessions_->index_of(record)];
  if (session.clock == ClockKind::boot)
    return record.time_us || record.source ? std::llround(session.time_of(record).seconds * 1e6)
                                           : 0;
  if (session.source) {
    refuse("time since boot, as vehicle " + wire::to_text(*session.source) + " sent none");
  } else if (record.source || !session.log_end_us || has_unix_stamps(session)) {
    refuse("time since boot, as the log gives none");
  }
  return stamp_us;
}

void Selector::refuse(const std::string& reason) {
  if (!status_) return;
  status_ = fail(ErrorCode::invalid_argument,
                 "cannot select by " + reason + ": count from the log's start instead");
}

bool Selector::includes(const Record& record) {
  if (selection_.from || selection_.to) elapsed_.advance(record);
  if (record.type == nullptr) return includes_source_and_time(record);
  const TypeRule& rule = known_rule(*record.type);
  return rule.is_included && includes_source_and_time(record) &&
         std::ranges::all_of(rule.tests, [&](const Condition::Test& test) { return test(record); });
}

bool Selector::needs(const RecordType& type) {
  return known_rule(type).is_included || selection_.from || selection_.to;
}

}  // namespace mavloom::log
