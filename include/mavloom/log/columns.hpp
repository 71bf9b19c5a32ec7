#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/log/reader.hpp"

namespace mavloom::log {

/// In a column of times: a record from before the log's first time.
inline constexpr std::int64_t no_time = std::numeric_limits<std::int64_t>::min();

/// One element of every row of a table, side by side in memory. It is valid as long as its `Table`.
struct Column {
  Element element;
  /// How `data` is stored: as in the log, undivided. A text log's numbers are `float64`.
  FieldType type = FieldType::uint8;
  const std::uint8_t* data = nullptr;  ///< Aligned for `type`.
  std::size_t rows = 0;

  /// As `Record::value`, but a text log's value that is no number is NaN.
  Value value(std::size_t row) const;
  double operator[](std::size_t row) const { return value(row).number(); }
  std::vector<double> numbers() const;
};

/// The records of one type, sender and instance, in file order. Copies share their columns, and
/// need the `Reader` to live.
struct Table {
  const RecordType* type = nullptr;
  std::optional<wire::Address> source;
  std::uint64_t instance = 0;

  std::span<const std::int64_t> times_us;  ///< `Record::time_us`, or `no_time`.
  std::span<const std::uint32_t> epochs;
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> lengths;
  std::vector<Column> columns;
  std::shared_ptr<const void> memory;  ///< Owns the columns, but not `type`.

  std::size_t rows() const { return offsets.size(); }
  ByteRange range(std::size_t row) const { return {offsets[row], lengths[row]}; }

  /// By `Element::name`. Null if there is none, or it was not asked for.
  const Column* column(std::string_view element_name) const;
};

struct TableQuery {
  /// Types ("ATT") and fields ("ATT.Roll", "BATTERY_STATUS.voltages[0]"). An array's name stands
  /// for its elements, and a ULog topic's for all its instances. None: everything. A name that the
  /// log lacks gives nothing.
  std::vector<std::string> names;
  /// Leaves out records that are doubtful.
  bool only_sound = false;
};

inline constexpr std::size_t max_tables = 65'000;

/// Tables come in the order of their first records. It fails if the log has changed, past
/// `max_tables`, or without the memory: about twice the size of what was asked for.
Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query = {});
void read_tables(const Reader&& temporary, const TableQuery& query = {}) = delete;

/// One element of one sender and instance, over time.
struct Series {
  Table table;  ///< Its times, epochs and offsets.
  std::vector<double> values;
};

/// By a name such as "ATT.Roll". It fails if no record has that element. Each call reads the log:
/// for many fields, `read_tables` is faster.
Result<std::vector<Series>> read_series(const Reader& reader, std::string_view name);
void read_series(const Reader&& temporary, std::string_view name) = delete;

}  // namespace mavloom::log
