#include "analysis/input/signals/record_set.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

namespace mavloom::analysis {

// Copies a column's numbers in the type that the log stores them in.
template <class Stored>
PackedColumn RecordSet::copy_as_stored(const log::CompactColumn& column) const {
  std::vector<Stored> stored(records_.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if constexpr (std::is_integral_v<Stored>) {
      stored[i] = static_cast<Stored>(column.stored[row_of(i)]);
    } else {
      stored[i] = std::bit_cast<Stored>(static_cast<std::uint32_t>(column.stored[row_of(i)]));
    }
  }
  // As in `log::CompactColumn`, bytes and floats are never divided.
  constexpr bool is_divided = std::is_integral_v<Stored> && sizeof(Stored) > 1;
  const double divisor = is_divided ? column.element.field->divisor : 1;
  return PackedColumn::from_stored(std::move(stored), {divisor});
}

RecordSet::RecordSet(const LogContent& content, std::span<const TimedRow> rows, int sensor)
    : origin_{content.index,
              std::string(rows.empty() ? "" : rows.back().table->type->base_name()),
              {},
              sensor},
      is_received_(content.is_tlog()),
      first_row_(rows.empty() ? 0 : rows.front().index) {
  std::vector<double> times(rows.size());
  std::ranges::transform(rows, times.begin(), &TimedRow::time);
  const auto skips = [](const TimedRow& row, const TimedRow& next) {
    return next.index != row.index + 1;
  };
  if (std::ranges::adjacent_find(rows, skips) != rows.end()) {
    rows_.reserve(rows.size());
    for (const TimedRow& row : rows) rows_.push_back(static_cast<std::uint32_t>(row.index));
  }

  // Nearly all offsets fit 32 bits and nearly all lengths 8, which is quicker tried than searched.
  const auto column_of = [&]<class Usual>(Usual, auto Point::* member) {
    const auto number_of = [&](const TimedRow& row) { return row.point(0).*member; };
    std::vector<Usual> narrow(rows.size());
    bool fits = true;
    for (std::size_t i = 0; i < rows.size() && fits; ++i) {
      narrow[i] = static_cast<Usual>(number_of(rows[i]));
      fits = narrow[i] == number_of(rows[i]);
    }
    if (fits) return PackedColumn::from_stored(std::move(narrow));
    std::vector<double> wide(rows.size());
    std::ranges::transform(rows, wide.begin(), number_of);
    return PackedColumn::pack(std::move(wide));
  };
  PointIndex index{std::move(times), column_of(std::uint32_t{}, &Point::offset),
                   column_of(std::uint8_t{}, &Point::length)};
  // With one table every number is 0, which any column gives without taking more memory.
  const auto is_of_first = [&](const TimedRow& row) { return row.table == rows.front().table; };
  PackedColumn table_numbers = index.lengths.with_multiplier(0);
  if (!std::ranges::all_of(rows, is_of_first)) {
    table_numbers = number_tables(rows);
  } else if (!rows.empty()) {
    tables_ = {rows.front().table};
  }
  records_ = Points(std::make_shared<const PointIndex>(std::move(index)), std::move(table_numbers));
}

// Lists the rows' tables in `tables_`, and gives each row's place in that list.
PackedColumn RecordSet::number_tables(std::span<const TimedRow> rows) {
  static_assert(log::max_tables <= UINT16_MAX);
  std::vector<std::uint16_t> of_rows(rows.size());
  std::map<const log::CompactTable*, std::uint16_t> numbers;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && rows[i].table == rows[i - 1].table) {
      of_rows[i] = of_rows[i - 1];
      continue;
    }
    const auto [found, is_new] =
        numbers.try_emplace(rows[i].table, static_cast<std::uint16_t>(tables_.size()));
    if (is_new) tables_.push_back(rows[i].table);
    of_rows[i] = found->second;
  }
  return PackedColumn::from_stored(std::move(of_rows));
}

std::shared_ptr<const SignalSource> RecordSet::source_for(std::vector<std::string> fields) {
  if (records_.empty()) return nullptr;
  SignalSource source{.origin = origin_, .is_received = is_received_, .records = records_};
  for (const std::string& name : fields) {
    const std::optional<PackedColumn>& values = field(name);
    if (!values) return nullptr;
    source.fields.push_back(*values);
  }
  source.origin.fields = std::move(fields);
  for (const log::CompactTable* table : tables_) source.type_names.push_back(table->type->name);
  return std::make_shared<const SignalSource>(std::move(source));
}

const std::optional<PackedColumn>& RecordSet::field(const std::string& name) {
  const auto [found, is_new] = fields_.try_emplace(name);
  if (!is_new) return found->second;
  std::vector<const log::CompactColumn*> columns;
  columns.reserve(tables_.size());
  for (const log::CompactTable* table : tables_) columns.push_back(table->column(name));
  if (std::ranges::count(columns, nullptr) == 0) found->second = gather(columns);
  return found->second;
}

PackedColumn RecordSet::gather(std::span<const log::CompactColumn* const> columns) const {
  const log::CompactColumn& first = *columns.front();
  if (columns.size() == 1) {
    using enum log::StoredType;
    if (first.type == uint8) return copy_as_stored<std::uint8_t>(first);
    if (first.type == int16) return copy_as_stored<std::int16_t>(first);
    if (first.type == uint16) return copy_as_stored<std::uint16_t>(first);
    if (first.type == int32) return copy_as_stored<std::int32_t>(first);
    if (first.type == uint32) return copy_as_stored<std::uint32_t>(first);
    if (first.type == float32) return copy_as_stored<float>(first);
  }
  std::vector<double> values(records_.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = (*columns[table_of(i)])[row_of(i)];
  return PackedColumn::pack(std::move(values), {first.element.field->divisor});
}

}  // namespace mavloom::analysis
