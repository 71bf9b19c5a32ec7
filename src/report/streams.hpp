#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/log/compact_table.hpp"

namespace mavloom::reports {

/// The part of one log that a session covers. A joined session has two, on the same clock.
struct SessionPart {
  std::size_t file = 0;  ///< In `Report::files`.
  const log::BootSession* boot = nullptr;
  std::span<const log::CompactTable> tables;  ///< Those of the whole file.
};

/// A session's records of one type, sender and instance, in time order.
struct Stream {
  /// Who sent the records. An expression that names no sender takes the first of these that it can.
  enum class Sender : std::uint8_t { on_board, autopilot, same_system, bystander, other_vehicle };

  const log::CompactTable* table = nullptr;
  std::size_t file = 0;  ///< In `Report::files`.
  Sender sender = Sender::on_board;
  std::string instance;     ///< A number, or the text of a type whose instances have names.
  std::size_t ordinal = 1;  ///< It is 2 for the second of two types that the log calls the same.
  /// How an expression names it: "ATT", "IMU[1]", "HEARTBEAT@255/190". It is unique in its session.
  std::string label;

  std::vector<double> times;  ///< In seconds on the session's clock. It is never empty.
  std::size_t first_row = 0;
  std::vector<std::size_t> sorted_rows;  ///< It is empty if the file has the rows in time order.

  std::size_t size() const { return times.size(); }
  /// The row of `table` that holds the record at `times[index]`.
  std::size_t row(std::size_t index) const {
    return sorted_rows.empty() ? first_row + index : sorted_rows[index];
  }
  /// The first index at or after a time, or `size()`.
  std::size_t first_from(double time) const;

  /// The type's name, without the "#1" of a ULog's second instance.
  std::string_view type_name() const;
  /// How an expression names each column of `table`: "IMU[1].GyrX".
  std::vector<std::string> expressions() const;
  /// A column in its unit, at one time or at each. A value that means "no reading" becomes NaN.
  double value(const log::CompactColumn& column, std::size_t index) const {
    const log::RecordField& field = *column.element.field;
    const double stored = column[row(index)];
    if (field.definition != nullptr && field.definition->invalid == stored) return std::nan("");
    return field.unit.empty() ? stored : stored * field.multiplier;
  }
  std::vector<double> values(const log::CompactColumn& column) const;
};

/// The streams are sorted by name, sender and instance. The parts' tables must outlive them.
std::vector<Stream> streams_of(std::span<const SessionPart> parts, const analysis::Report& report);

/// Writes an array that describes each stream and its numeric fields.
void write_streams(base::JsonWriter& json, std::span<const Stream> streams);

}  // namespace mavloom::reports
