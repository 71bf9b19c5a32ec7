#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "analysis/math/series.hpp"

namespace mavloom::analysis {

/// The logged fields behind a signal. It has all that evidence quotes, so the log's tables are not
/// needed once the signals are made. Its columns are mostly the signal's own storage.
struct SignalSource {
  Signal::Origin origin;
  /// The records came over the telemetry link, so a gap in them may be the link's doing.
  bool is_received = false;
  /// The values of each of `origin.fields`, as they were logged.
  std::vector<PackedColumn> fields;
  /// One point for each record. Its value is the place of the record's type in `type_names`.
  Points records;
  std::vector<std::string> type_names;

  /// The logged values behind a point, one for each field. Empty if it is from other records.
  std::vector<Evidence> quote(const Point& point) const;
};

/// Points, and the fields that they were read or computed from.
struct TimeSeries {
  Points points;
  std::shared_ptr<const SignalSource> source;

  std::vector<Evidence> quote(std::size_t index) const { return source->quote(points[index]); }
};

}  // namespace mavloom::analysis
