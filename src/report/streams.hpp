#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/report/chart.hpp"
#include "report/point.hpp"

namespace mavloom::reports {

/// A session's records of one type, sender and instance, in time order.
struct Stream {
  /// One record, which the page draws as a tick on the time axis.
  struct Tick {
    double time;
    std::size_t row;
  };

  const log::Table* table = nullptr;
  std::vector<Tick> ticks;  ///< Never empty.

  /// One column as a curve in its unit. A value that means "no reading" becomes NaN.
  std::vector<Point> points(const log::Column& column) const;
};

/// The streams are sorted by name, sender and instance. `tables` must outlive them.
std::vector<Stream> streams_of(std::span<const log::Table> tables,
                               const analysis::SessionReport& session);

/// Writes an array that describes each stream and its numeric fields.
void write_streams(base::JsonWriter& json, std::span<const Stream> streams);

/// Writes an array of how many records of `streams` fall in each bucket.
void write_ticks(base::JsonWriter& json, std::span<const Stream* const> streams,
                 const ChartWindow& window);

/// Merges `streams` by time from `from` on, passes over `skipped` records, and writes an array of
/// the next `count`.
void write_records(base::JsonWriter& json, std::span<const Stream* const> streams, double from,
                   std::size_t skipped, std::size_t count);

}  // namespace mavloom::reports
