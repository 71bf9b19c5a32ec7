#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/flight/time_series.hpp"
#include "analysis/input/session_records.hpp"

namespace mavloom::analysis {

/// The chosen records of one message, from which signals are made. Those signals share one index
/// and the columns of their fields. This needs the log's tables to live, but the signals do not.
class RecordSet {
 public:
  /// `rows` are in time order, and may be from several tables of the message.
  RecordSet(const LogContent& content, std::span<const TimedRow> rows, int sensor = 0);

  /// The tables that the records come from.
  const std::vector<const log::CompactTable*>& tables() const { return tables_; }
  std::size_t table_of(std::size_t record) const {
    return tables_.size() == 1 ? 0 : static_cast<std::size_t>(records_.value(record));
  }

  /// These fields of every record. Null if there are no records, or if one lacks a field.
  std::shared_ptr<const SignalSource> source_for(std::vector<std::string> fields);

 private:
  std::size_t row_of(std::size_t record) const {
    return rows_.empty() ? first_row_ + record : rows_[record];
  }
  template <class Stored>
  PackedColumn copy_as_stored(const log::CompactColumn& column) const;
  PackedColumn number_tables(std::span<const TimedRow> rows);
  const std::optional<PackedColumn>& field(const std::string& name);
  PackedColumn gather(std::span<const log::CompactColumn* const> columns) const;

  Signal::Origin origin_;
  bool is_received_;
  std::vector<const log::CompactTable*> tables_;
  Points records_;  // As `SignalSource::records`.
  // Each record's row in its table. It is empty if they follow each other from `first_row_` on.
  std::vector<std::uint32_t> rows_;
  std::size_t first_row_ = 0;
  std::map<std::string, std::optional<PackedColumn>> fields_;
};

/// A series with the value that `compute` gives for each record of `source`, by its index. If those
/// values are just the first field times `multiplier`, they share that field's storage.
template <class Compute>
TimeSeries make_series(std::shared_ptr<const SignalSource> source, double multiplier,
                       Compute compute) {
  PackedColumn column = source->fields.front().with_multiplier(multiplier);
  std::size_t same = 0;
  while (same < column.size() && is_identical(compute(same), column[same])) ++same;
  if (same < column.size()) {
    std::vector<double> values(column.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i < same ? column[i] : compute(i);
    column = PackedColumn::pack(std::move(values), column.scale());
  }
  Points points = source->records.with_values(std::move(column));
  return {std::move(points), std::move(source)};
}

}  // namespace mavloom::analysis
