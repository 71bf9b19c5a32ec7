#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "log/tables/sharing_packer.hpp"
#include "mavloom/log/compact_table.hpp"

namespace mavloom::log {

/// Makes one table. It copies the wanted part of each record, and packs a block of them at a time.
class CompactTableBuilder {
 public:
  /// `earlier` is null, or a table of the same records, with which equal columns are shared.
  CompactTableBuilder(const Reader& reader, const Record& first, std::vector<Element> elements,
                      const CompactTable* earlier);

  void add(const Record& record);
  /// Whether a record comes within `interval_us` after the last row that has a time.
  bool is_too_soon(const Record& record, std::int64_t interval_us) const;

  CompactTable finish();

 private:
  // A waiting row has its stamp, offset and length, and then its values.
  static constexpr std::size_t place_bytes = 3 * sizeof(std::uint64_t);

  void parse_line(const Record& record, std::uint8_t* row);
  void pack_waiting_rows();

  std::vector<std::uint8_t> waiting_;
  std::size_t waiting_count_ = 0;
  std::size_t row_bytes_ = place_bytes;
  std::size_t payload_begin_ = SIZE_MAX;  // This part of a binary payload has the wanted values.
  std::size_t payload_end_ = 0;
  std::int64_t last_us_ = no_time;
  bool is_text_;
  std::size_t wanted_columns_;
  const RecordField* time_field_;
  std::vector<std::size_t> places_in_row_;  // By column.
  std::vector<SharingPacker> packers_;      // By column.
  SharingPacker stamps_;
  SharingPacker offsets_;
  SharingPacker lengths_;
  std::vector<std::string_view> cells_;
  CompactTable table_;
};

}  // namespace mavloom::log
