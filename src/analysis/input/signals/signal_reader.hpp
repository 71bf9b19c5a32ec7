#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>

#include "analysis/input/signals/record_set.hpp"
#include "analysis/input/signals/sensors.hpp"
#include "analysis/input/signals/signal_mappings.hpp"

namespace mavloom::analysis {

/// Makes signals from one session's records. Those from one message share their records.
class SignalReader {
 public:
  /// Both must outlive this. The session's vehicle and parameters must be known.
  SignalReader(const SessionRecords& records, const SessionData& session)
      : records_(records), session_(session), sensors_(records, session) {}

  /// Empty if no way of the mapping gives a single reading.
  std::optional<TimeSeries> read(const SignalMapping& mapping, int instance);

  /// `message` must outlive this.
  RecordSet& records_of(std::string_view message, int instance = 0, bool is_thinned = false);

  /// Drops the records of all other messages. Call it before their tables are freed.
  void keep_only(const std::set<std::string_view>& messages);

  const SensorsInUse& sensors() const { return sensors_; }

 private:
  const SessionRecords& records_;
  const SessionData& session_;
  SensorsInUse sensors_;
  std::map<std::tuple<std::string_view, int, bool>, RecordSet> record_sets_;
};

}  // namespace mavloom::analysis
