#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mavloom/base/result.hpp"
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
  /// and the analyser reports. A Unix time is compared with `Record::time_us`, and so is any time
  /// in an old log whose stamps count from neither boot nor 1970. See `Selector::status`.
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
///     if (!selector.status()) …
///
/// Names are matched once for each type, so a record costs only its comparisons.
class Selector {
 public:
  /// For an absolute bound, this reads the log once for its sessions. A Unix time in a tlog needs
  /// none.
  Selector(Selection selection, const Reader& reader);

  /// This is for a log that is still growing, and so has no sessions yet. An on-board log's stamps
  /// are then taken as they are. A tlog's records have no time since boot.
  explicit Selector(Selection selection);

  /// Call this with every record of the pass, in order, as it keeps count of the time. A record
  /// without a type, as `cut` gives for a ULog's texts, is judged by its time alone.
  bool includes(const Record& record);

  /// Tells whether `includes` needs the records of a type. A pass may leave out all others.
  bool needs(const RecordType& type);

  /// Holds `ErrorCode::invalid_argument` once this pass has met a record that has no time on the
  /// clock of a bound, or the error of `read_sessions`. No record is included from then on.
  const Result<>& status() const { return status_; }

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
  const TypeRule& known_rule(const RecordType& type);
  bool includes_source_and_time(const Record& record);
  std::int64_t time_for(const TimeBound& bound, const Record& record);
  std::int64_t unix_time_of(const Record& record);
  std::int64_t boot_time_of(const Record& record);
  void refuse(const std::string& reason);

  Selection selection_;
  ElapsedTime elapsed_;
  std::optional<SessionLookup> sessions_;
  Result<> status_;
  std::vector<std::optional<TypeRule>> rules_;  // By the type's index.
  std::set<std::string> matched_types_;
  std::set<std::string> matched_conditions_;
};

}  // namespace mavloom::log
