#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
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
  StoredType type = StoredType::uint8;
  const std::uint8_t* data = nullptr;  ///< Aligned for `type`.
  std::size_t rows = 0;

  /// As `Record::value`, but a text log's value that is no number is NaN.
  Value value(std::size_t row) const;
  std::vector<double> numbers() const;

  /// The same as `value(row).number()`, but without a call for the usual types.
  double operator[](std::size_t row) const {
    switch (type) {
      case StoredType::uint8:
        return data[row];
      case StoredType::uint16:
        return stored<std::uint16_t>(row) / element.field->divisor;
      case StoredType::int16:
        return stored<std::int16_t>(row) / element.field->divisor;
      case StoredType::uint32:
        return stored<std::uint32_t>(row) / element.field->divisor;
      case StoredType::int32:
        return stored<std::int32_t>(row) / element.field->divisor;
      case StoredType::float32:
        return stored<float>(row);
      case StoredType::float64:
        return stored<double>(row);
      default:
        return value(row).number();
    }
  }

 private:
  template <class Number>
  Number stored(std::size_t row) const {
    Number number;
    std::memcpy(&number, data + row * sizeof number, sizeof number);
    return number;
  }
};

/// The records of one type, sender and instance, in file order. Copies share their columns. A
/// table keeps its log open, so it may outlive the `Reader` that it came from.
struct Table {
  const RecordType* type = nullptr;
  std::optional<wire::Address> source;
  std::uint64_t instance = 0;

  std::span<const std::int64_t> times_us;  ///< `Record::time_us`, or `no_time`.
  std::span<const std::uint32_t> epochs;
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> lengths;
  std::vector<Column> columns;
  std::shared_ptr<const void> memory;  ///< It owns the columns and `type`.

  std::size_t rows() const { return offsets.size(); }
  ByteRange range(std::size_t row) const { return {offsets[row], lengths[row]}; }
  /// The first row at or after a place in the file, or `rows()`.
  std::size_t first_row_from(std::uint64_t offset) const;

  /// By `Element::name`. It returns null if there is none, or it was not asked for.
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
/// `max_tables`, or without the memory: about twice the size of what was asked for. A long log is
/// read on several threads.
Result<std::vector<Table>> read_tables(const Reader& reader, const TableQuery& query = {});

/// One element of one sender and instance, over time.
struct Series {
  Table table;  ///< Its times, epochs and offsets.
  std::vector<double> values;
};

/// By a name such as "ATT.Roll". It fails if no record has that element. Each call reads the log:
/// for many fields, `read_tables` is faster.
Result<std::vector<Series>> read_series(const Reader& reader, std::string_view name);

}  // namespace mavloom::log
