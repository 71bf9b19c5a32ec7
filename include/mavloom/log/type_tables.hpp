#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"
#include "mavloom/log/contents.hpp"
#include "mavloom/log/reader.hpp"
#include "mavloom/log/selection.hpp"

// A log as one table for each type, with the rows and values that an export to CSV has. The columns
// are finished, so that NumPy or Arrow can use them where they lie. columns.hpp has the stored
// numbers instead, in a table for each sender and instance.

namespace mavloom::log {

/// The values of one field. It owns its memory, and needs neither its log nor its table.
struct ValueColumn {
  std::string name;  ///< It is valid UTF-8, as are the unit and all texts.
  /// The unit of the values as they are, such as "deg" or "1e-06 s". It is empty if unknown.
  std::string unit{};
  /// A scaled field is `float64`, and `float16` becomes `float32`.
  StoredType type = StoredType::uint8;
  std::uint32_t array_size = 0;  ///< The elements of each row, side by side. 0 is a single value.
  const void* data = nullptr;
  /// For text: where each row's begins in `data`, and then where the last ends.
  const std::int64_t* text_offsets = nullptr;
  /// A bit for each row, the lowest first, that is set if the row has a value. It is null if all
  /// have one. A real number without a value is also NaN.
  const std::uint8_t* presence = nullptr;
  std::shared_ptr<const void> memory{};

  bool has_value(std::size_t row) const {
    return presence == nullptr || ((presence[row / 8] >> (row % 8)) & 1U) != 0;
  }
  std::string_view text(std::size_t row) const {
    return {static_cast<const char*>(data) + text_offsets[row],
            static_cast<std::size_t>(text_offsets[row + 1] - text_offsets[row])};
  }
};

/// The records of one type in file order, from all senders and instances. A ULog's second instance
/// is a type of its own, such as "sensor_accel#1". Any thread may use or destroy a table.
///
/// If the log defines a name twice, its table has the fields of both definitions, and a row has no
/// value in those that it lacks. A text log's numbers have 64 bits. Its column is text if it holds
/// only words, or words for a byte such as a mode. Among other numbers, a word is a missing value.
struct TypeTable {
  std::string name;
  std::size_t rows = 0;
  /// "time_us", "epoch", "offset" and "length"; in a tlog "source_system" and "source_component";
  /// and then those of `TypeTableQuery::adds_session_times`. A name that a field has too, in either
  /// case, gets the prefix "record_".
  std::vector<ValueColumn> places;
  std::vector<ValueColumn> fields;
  std::optional<std::size_t> instance_field;    ///< The index of the field that tells instances.
  std::vector<std::uint64_t> doubtful_offsets;  ///< See `Record::is_doubtful`.
};

struct TypeTableQuery {
  Selection selection{};
  /// Adds "boot_us", "utc_us", "session" and "session_time_s". It costs one more pass.
  bool adds_session_times = false;
};

struct TypeTables {
  std::vector<TypeTable> tables;  ///< By name. A type without a selected record has none.
  std::uint64_t damaged_bytes = 0;
  Unmatched unmatched;
};

/// It fails as `read_tables` and `Selector::status` do.
Result<TypeTables> read_type_tables(const Reader& reader, const TypeTableQuery& query = {});

/// A copy of these rows, in this order. It fails if the table lacks one.
Result<TypeTable> take_rows(const TypeTable& table, std::span<const std::uint64_t> rows);

/// A track with the fields "latitude_deg", "longitude_deg", "altitude_m" and "utc_us". `format` is
/// that of its log.
TypeTable track_table(std::span<const TrackPoint> points, Format format);

}  // namespace mavloom::log
