#include "app/commands/log/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/cli/address_option.hpp"
#include "app/cli/console.hpp"
#include "log/time/clock_step.hpp"

namespace mavloom::app {
namespace {

Result<> add_patterns(std::string_view list, std::vector<std::string>& patterns) {
  const std::size_t before = patterns.size();
  for (const std::string_view name : base::split(list, ',')) {
    if (!base::trim(name).empty()) patterns.emplace_back(base::trim(name));
  }
  if (patterns.size() == before)
    return fail(ErrorCode::invalid_argument, "expected names of types, such as ATTITUDE,GPS*");
  return {};
}

Result<> add_sources(std::string_view list, std::vector<wire::Address>& sources) {
  for (const std::string_view item : base::split(list, ',')) {
    const auto address = parse_address_option(std::string(base::trim(item)));
    if (!address) return fail(address.error());
    sources.push_back(*address);
  }
  return {};
}

}  // namespace

void SelectionOptions::declare(Arguments& arguments) {
  const auto repeatable = [&](auto... parts) {
    arguments.custom(parts...).count = Argument::Count::many;
  };
  const auto moment_into = [](std::optional<Moment>& target) {
    return [&target](const std::string& text) {
      const bool is_absolute = text.starts_with('@');
      return base::number_between(text.substr(is_absolute ? 1 : 0), 0, 1e10)
          .map([&](double seconds) { target = {std::llround(seconds * 1e6), is_absolute}; });
    };
  };
  repeatable("--types", "A,B", "Only these types; * and ? are wildcards",
             [this](const std::string& list) { return add_patterns(list, types_); });
  repeatable("--exclude", "A,B", "Not these types",
             [this](const std::string& list) { return add_patterns(list, excluded_); });
  repeatable("--source", "SYSTEM[/COMPONENT]", "Only this sender of a tlog",
             [this](const std::string& list) { return add_sources(list, sources_); });
  arguments.custom("--from", "S", "From this many seconds into the log; @S is on its own clock",
                   moment_into(from_));
  arguments.custom("--to", "S", "Up to then", moment_into(to_));
  arguments.integer("--epoch", "N", epoch_, 0, UINT32_MAX,
                    "Only after this many reboots or clock steps");
  repeatable("--where", "CONDITION",
             "Such as 'ATT.Roll>30', with == != < <= > >= & or ~; all must hold",
             [this](const std::string& text) {
               return Condition::parse(text).map(
                   [&](Condition parsed) { conditions_.push_back(std::move(parsed)); });
             });
}

Result<> SelectionOptions::check() const {
  if (from_ && to_ && from_->is_absolute == to_->is_absolute && from_->time_us > to_->time_us) {
    return fail(ErrorCode::invalid_argument, "--from is later than --to");
  }
  return {};
}

void SelectionOptions::warn_of_unmatched() const {
  for (const std::string& pattern : types_) {
    if (!matched_.contains(pattern)) warn(fmt::format("no record is of type {}", pattern));
  }
  for (const Condition& condition : conditions_) {
    if (matched_.contains(condition.text())) continue;
    warn(fmt::format("no chosen type has a field that '{}' can be asked of", condition.text()));
  }
}

Selection::Verdict Selection::judge(const log::RecordType& type) {
  Verdict verdict{options_->types_.empty()};
  for (const std::string& pattern : options_->types_) {
    if (!matches_wildcards(pattern, type.name)) continue;
    options_->matched_.insert(pattern);
    verdict.is_included = true;
  }
  const auto names_type = [&](const std::string& pattern) {
    return matches_wildcards(pattern, type.name);
  };
  if (!verdict.is_included || std::ranges::any_of(options_->excluded_, names_type)) return {};
  for (const Condition& condition : options_->conditions_) {
    auto test = condition.test_for(type);
    verdict.is_included = verdict.is_included && test;
    if (!test) continue;
    options_->matched_.insert(condition.text());
    verdict.tests.push_back(std::move(test));
  }
  return verdict;
}

bool Selection::includes_place(const log::Record& record) const {
  const SelectionOptions& options = *options_;
  if (options.epoch_ >= 0 && options.epoch_ != record.epoch) return false;
  const auto is_sender = [&](wire::Address wanted) {
    return record.source && wanted.includes(*record.source);
  };
  if (!options.sources_.empty() && std::ranges::none_of(options.sources_, is_sender)) return false;
  // What comes before the first time belongs to the very start, and a stray time where it stands.
  const auto time_for = [&](const SelectionOptions::Moment& moment) {
    if (moment.is_absolute) return record.time_us.value_or(0);
    if (!latest_us_) return std::int64_t{0};
    const bool is_own = record.time_origin == log::TimeOrigin::own;
    return std::max<std::int64_t>((is_own ? *record.time_us : *latest_us_) - start_us_, 0);
  };
  return (!options.from_ || time_for(*options.from_) >= options.from_->time_us) &&
         (!options.to_ || time_for(*options.to_) <= options.to_->time_us);
}

// Seconds into the log run on across reboots and steps of its clock, as its duration does.
void Selection::follow_clock(const log::Record& record) {
  const std::int64_t time_us = *record.time_us;
  const std::int64_t advance_us = time_us - latest_us_.value_or(0);
  if (!latest_us_ || log::is_step(record, advance_us, record.epoch != epoch_)) {
    start_us_ += advance_us;
    latest_us_ = time_us;
  }
  latest_us_ = std::max(*latest_us_, time_us);
  epoch_ = record.epoch;
}

bool Selection::includes(const log::Record& record) {
  if (record.time_origin == log::TimeOrigin::own) follow_clock(record);
  if (record.type == nullptr) return includes_place(record);
  if (record.type->index >= verdicts_.size()) verdicts_.resize(record.type->index + 1);
  std::optional<Verdict>& verdict = verdicts_[record.type->index];
  if (!verdict) verdict = judge(*record.type);
  return verdict->is_included && includes_place(record) &&
         std::ranges::all_of(verdict->tests,
                             [&](const Condition::Test& test) { return test(record); });
}

}  // namespace mavloom::app
