#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "app/commands/view/curve.hpp"
#include "app/commands/view/session_clock.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::app::view {

/// A session's records of one type, sender and instance, in time order.
struct Stream {
  struct Tick {
    double time;
    std::size_t row;
  };

  const log::Table* table = nullptr;
  std::vector<Tick> ticks;  ///< Never empty.

  /// One column, in its unit. NaN where the value means "no reading".
  std::vector<Point> points(const log::Column& column) const;
};

/// By name, sender and instance. They need `tables` to live.
std::vector<Stream> streams_of(std::span<const log::Table> tables, const analysis::Session& session,
                               const SessionClock& clock);

void write_streams(base::JsonWriter& json, std::span<const Stream> streams);

/// An array of how many records of `streams` fall in each bucket.
void write_ticks(base::JsonWriter& json, std::span<const Stream* const> streams,
                 const Window& window);

/// An array of the records of `streams` from the time `from` on: `count`, after `skipped` others.
void write_records(base::JsonWriter& json, std::span<const Stream* const> streams, double from,
                   std::size_t skipped, std::size_t count);

}  // namespace mavloom::app::view
