#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/compact_integers.hpp"
#include "mavloom/log/columns.hpp"
#include "mavloom/log/gatherers.hpp"
#include "mavloom/log/sessions.hpp"

// The tables of columns.hpp in a third of the memory or less, made in one pass. Their values do not
// lie side by side, so they suit a program that reads values one by one, and not an array library.

namespace mavloom::log {

/// As `Column`. It is valid as long as its table.
struct CompactColumn {
  Element element;
  StoredType type = StoredType::uint8;
  /// Each row's whole number, the bits of its real number, or where its text begins in `texts`.
  base::CompactIntegers stored;
  std::string texts;  ///< Each ends with a NUL.

  Value value(std::size_t row) const;

  /// The same as `value(row).number()`, but without a call for the usual types.
  double operator[](std::size_t row) const {
    using enum StoredType;
    if (type == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(stored[row]));
    if (type == uint8) return static_cast<std::uint8_t>(stored[row]);
    if (type < uint16 || type > int32) return value(row).number();
    return static_cast<double>(static_cast<std::int64_t>(stored[row])) / element.field->divisor;
  }
};

/// As `Table`: the records of one type, sender and instance, in file order.
struct CompactTable {
  Reader reader;  ///< It owns `type`.
  const RecordType* type = nullptr;
  std::optional<wire::Address> source;
  std::uint64_t instance = 0;

  base::CompactIntegers stamps;  ///< `time_us` reads them.
  base::CompactIntegers offsets;
  base::CompactIntegers lengths;
  std::vector<CompactColumn> columns;
  /// A tlog message's `time_boot_ms` or `time_usec`, whether or not the query asked for it.
  std::optional<CompactColumn> sender_time;

  std::size_t rows() const { return offsets.size(); }
  /// `Record::time_us`, or `no_time`.
  std::int64_t time_us(std::size_t row) const { return static_cast<std::int64_t>(stamps[row]); }
  std::uint32_t length(std::size_t row) const { return static_cast<std::uint32_t>(lengths[row]); }
  ByteRange range(std::size_t row) const { return {offsets[row], lengths[row]}; }
  /// The first row at or after a place in the file, or `rows()`.
  std::size_t first_row_from(std::uint64_t offset) const { return offsets.count_below(offset); }

  /// By `Element::name`. It returns null if there is none, or it was not asked for.
  const CompactColumn* column(std::string_view element_name) const;
};

/// Asks for fewer rows of one type.
struct RowLimit {
  std::string type;
  /// A record that follows its table's last row sooner than this is left out.
  std::int64_t min_interval_us = 0;
  bool only_first_instance = false;
};

/// Tables come in the order of their first records. The result is an error past `max_tables`.
std::unique_ptr<Gatherer<Result<std::vector<CompactTable>>>> compact_table_gatherer(
    const Reader& reader, TableQuery query, std::vector<RowLimit> row_limits = {});

/// The same in a pass of its own. It also fails if the log has changed. A column that equals one in
/// the `earlier` tables of this log shares its memory.
Result<std::vector<CompactTable>> read_compact_tables(const Reader& reader, TableQuery query = {},
                                                      std::vector<RowLimit> row_limits = {},
                                                      std::span<const CompactTable> earlier = {});

/// The times that `BootSession::time_of` gives, for the rows of a table. Both arguments must
/// outlive it.
class RowTimes {
 public:
  RowTimes(const BootSession& session, const CompactTable& table);

  /// The session holds the rows from `first_row` up to, but without, `end_row`.
  std::size_t first_row() const { return first_row_; }
  std::size_t end_row() const { return end_row_; }

  /// This takes constant time if rows are asked for in order.
  RecordTime at(std::size_t row);

 private:
  const BootSession* session_;
  const CompactTable* table_;
  std::size_t first_row_;
  std::size_t end_row_;
  std::size_t next_mark_ = 0;
  std::size_t next_anchor_ = 0;
};

}  // namespace mavloom::log
