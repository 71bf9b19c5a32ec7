#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/log/condition.hpp"
#include "mavloom/log/elapsed_time.hpp"
#include "mavloom/log/record.hpp"
#include "mavloom/log/sessions.hpp"

namespace mavloom::log {

/// One end of a range of time. The range includes it.
struct TimeBound {
  /// Counted from the log's start, as `ElapsedTime` counts.
  std::int64_t time_us = 0;
  /// If set, `time_us` is the time since the vehicle's boot, which `BootSession` gives every record
  /// and the analyser reports. A Unix time, or any time in a log that does not count from boot, is
  /// compared with `Record::time_us`.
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

  /// Tells whether `from` is later than `to` on the same clock, so that no record can pass.
  bool is_backwards() const;
};

/// The parts of a `Selection` that applied to no type of record, and so were probably mistyped.
struct Unmatched {
  std::vector<std::string> types;
  std::vector<std::string> conditions;  ///< Each by its `Condition::text`.
};

/// Applies a `Selection` to the records of one pass over a log.
///
///     log::Selector selector({.types = {"GPS*"}, .from = log::TimeBound{60'000'000}}, reader);
///     for (const log::Record& record : reader.records())
///       if (selector.includes(record)) …
///
/// Names are matched once for each type, so a record costs only its comparisons.
class Selector {
 public:
  /// If a bound is a time since boot, this reads the log once for its sessions.
  Selector(Selection selection, const Reader& reader);

  /// A log that is still growing has no sessions yet, and neither has one past `max_sessions`. A
  /// time since boot is then compared with `Record::time_us`.
  explicit Selector(Selection selection);

  /// Call this with every record of the pass, in order, as it keeps count of the time. A record
  /// without a type, as `cut` gives for a ULog's texts, is judged by its time alone.
  bool includes(const Record& record);

  /// Begins another pass, over the same log or another. The two forms match the constructors.
  void restart(const Reader& reader);
  void restart();

  /// Over all passes so far.
  Unmatched unmatched() const;

 private:
  struct TypeRule {
    bool is_included = false;
    std::vector<Condition::Test> tests;
  };

  TypeRule rule_for(const RecordType& type);
  bool includes_source_and_time(const Record& record);
  std::int64_t time_for(const TimeBound& bound, const Record& record);

  Selection selection_;
  ElapsedTime elapsed_;
  std::vector<BootSession> sessions_;
  std::map<std::optional<wire::Address>, std::size_t> session_by_sender_;  // Of its last record.
  std::vector<std::optional<TypeRule>> rules_;                             // By the type's index.
  std::set<std::string> matched_types_;
  std::set<std::string> matched_conditions_;
};

}  // namespace mavloom::log
