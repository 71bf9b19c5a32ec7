#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/log/condition.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/record_time.hpp"

namespace mavloom::log {

/// One end of a range of time. The range includes it.
struct TimeBound {
  /// Counted from the log's start, as `ElapsedTime` counts.
  std::int64_t time_us = 0;
  /// If set, `time_us` is on the log's own clock instead, as `Record::time_us` is.
  bool is_absolute = false;
};

/// Which records to take. A record must pass every member that is set, so the default takes all.
struct Selection {
  /// Names of types, in either case, with the wildcards `*` and `?`.
  std::vector<std::string> types{};
  std::vector<std::string> excluded_types{};
  /// Senders in a tlog. Component 0 stands for any. An on-board log's records have no sender.
  std::vector<wire::Address> sources{};
  std::optional<TimeBound> from{};
  std::optional<TimeBound> to{};
  std::optional<std::uint32_t> epoch{};  ///< See `Record::epoch`.
  /// A record whose type lacks a condition's field does not pass.
  std::vector<Condition> conditions{};

  /// Whether `from` is later than `to` on the same clock, so that no record can pass.
  bool is_backwards() const;
};

/// The parts of a `Selection` that applied to no type of record, and so were probably mistyped.
struct Unmatched {
  std::vector<std::string> types;
  std::vector<std::string> conditions;  ///< Each by its `Condition::text`.
};

/// Applies a `Selection` to the records of one pass over a log.
///
///     log::Selector selector({.types = {"GPS*"}, .from = log::TimeBound{60'000'000}});
///     for (const log::Record& record : reader.records())
///       if (selector.includes(record)) …
///
/// Names are matched once for each type, so a record costs only its comparisons.
class Selector {
 public:
  explicit Selector(Selection selection);

  /// Call this with every record of the pass, in order, as it keeps count of the time. A record
  /// without a type, as `cut` gives for a ULog's texts, is judged by its time alone.
  bool includes(const Record& record);

  /// Begins another pass, over the same log or another.
  void restart();

  /// Over all passes so far.
  Unmatched unmatched() const;

 private:
  struct TypeRule {
    bool is_included = false;
    std::vector<Condition::Test> tests;
  };

  TypeRule rule_for(const RecordType& type);
  bool includes_source_and_time(const Record& record) const;

  Selection selection_;
  ElapsedTime elapsed_;
  std::vector<std::optional<TypeRule>> rules_;  // By the type's index.
  std::set<std::string> matched_types_;
  std::set<std::string> matched_conditions_;
};

}  // namespace mavloom::log
