#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/input/record_set.hpp"
#include "analysis/input/signal_mappings.hpp"

namespace mavloom::analysis {

/// Makes signals from one session's records. Those from one message share their records.
class SignalReader {
 public:
  SignalReader(const SessionRecords& records, autopilot::Family family)
      : records_(records), family_(family) {}

  /// Empty if no way of the mapping gives a single reading.
  std::optional<TimeSeries> read(const SignalMapping& mapping);

  /// `message` must outlive this.
  RecordSet& records_of(std::string_view message, InstanceChoice instance);

  /// Drops the records of all other messages. Call it before their tables are freed.
  void keep_only(const std::set<std::string_view>& messages);

 private:
  std::vector<TimedRow> choose_rows(std::string_view message, InstanceChoice instance) const;
  std::vector<TimedRow> rows_in_use(std::string_view message, const log::Table& first) const;

  const SessionRecords& records_;
  autopilot::Family family_;
  std::map<std::pair<std::string_view, InstanceChoice>, RecordSet> record_sets_;
};

}  // namespace mavloom::analysis
