#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "log/bytes.hpp"
#include "log/plain_record.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::log {

/// This packs a record's place in the file and its stamp into 16 bytes.
class RowLocation {
 public:
  static constexpr std::uint64_t max_offset = (std::uint64_t{1} << 38U) - 1;

  /// The payload of a text log's record is not noted.
  RowLocation(const Record& record, bool is_text) : time_us(record.time_us.value_or(no_time)) {
    const std::size_t before = is_text ? 0 : record.payload.data() - record.bytes.data();
    const std::size_t after = is_text ? 0 : record.bytes.size() - record.payload.size() - before;
    place_ = packed(record.offset, record.bytes.size(), before, after);
  }
  RowLocation(const PlainRecord& record, std::uint64_t offset)
      : time_us(record.time_us),
        place_(packed(offset, record.length, record.payload_start,
                      record.length - record.payload_start - record.payload_size)) {}

  std::uint64_t offset() const { return place_ >> 26U; }
  std::uint32_t length() const { return (place_ >> 9U) & 0x1FFFFU; }
  std::uint64_t payload_offset() const { return offset() + before(); }
  std::size_t payload_size() const { return length() - before() - (place_ & 0xFU); }

  std::int64_t time_us;

 private:
  static std::uint64_t packed(std::uint64_t offset, std::uint64_t length, std::uint64_t before,
                              std::uint64_t after) {
    return offset << 26U | length << 9U | before << 4U | after;
  }
  std::size_t before() const { return (place_ >> 4U) & 0x1FU; }

  std::uint64_t place_;
};

/// This is the part of a log that the second pass holds.
struct FilePart {
  std::uint64_t offset = 0;
  wire::Bytes bytes;

  bool holds_end_of(const RowLocation& note) const {
    return note.offset() + note.length() <= offset + bytes.size();
  }
};

/// These rows of a table are still to be turned into columns, by one thread.
struct RowRange {
  std::size_t begin = 0;
  std::size_t next = 0;
  std::size_t end = 0;
};

/// Makes one table. First it notes its rows, in blocks; then, with their number known, it turns
/// them into columns, as the parts of the file that hold them come by.
class TableBuilder {
 public:
  static constexpr std::size_t block_rows = 256;

  /// With `has_whole_arrays`, the column of an array's first element holds all its elements.
  TableBuilder(const Record& first, const std::vector<Element>& elements,
               bool has_whole_arrays = false);

  /// Returns true if it needs another block before the next row.
  bool is_full() const { return next_ == block_end_; }

  /// Gives the builder room for `block_rows` more rows, or null after the last row. `copies` may
  /// hold `copied_block_size` zeros. The rows' values are then copied there, and not read from the
  /// file again. The builder lets go of both as soon as their rows are in the columns.
  void swap_block(std::shared_ptr<std::uint8_t> room, std::shared_ptr<std::uint8_t> copies = {});
  std::size_t copied_block_size() const { return block_rows * (row_size_ - row_start_); }

  void note(const Record& record) {
    if (record.epoch != epoch_ || is_text_) [[unlikely]]
      note_more(record);
    add_row({record, is_text_}, record.payload);
  }

  /// It returns false if the builder is full or the epoch is new, and `note` must take the record.
  bool note_plain(const PlainRecord& record, std::uint64_t offset) {
    if (is_full() || record.clock->epoch != epoch_) return false;
    add_row({record, offset}, record.payload());
    return true;
  }

  /// It counts the rows of the blocks that have been swapped out.
  std::uint64_t bytes_needed() const;
  /// Call this after the last block has been swapped out.
  void place(std::uint8_t* memory, std::shared_ptr<const void> owner);

  /// Returns the rows that begin in a range of the file. Call this before `transpose`.
  RowRange rows_in(ByteRange range) const;

  /// Turns the next of `rows` into columns, as far as they were copied or `part` holds them. `part`
  /// must not begin after the first of them. It returns the first row that is left, or null.
  /// Builders may share `scratch`, and threads may work on different rows at once.
  const RowLocation* transpose(RowRange& rows, const FilePart& part,
                               std::vector<std::uint8_t>& scratch);

  Table finish() { return std::move(table_); }

 private:
  struct EpochStart {
    std::size_t row;
    std::uint32_t epoch;
  };
  struct Block {
    std::shared_ptr<const RowLocation> notes;
    std::shared_ptr<const std::uint8_t> copies;
  };
  struct ColumnSlot {
    std::size_t offset;  // It counts from `row_start_`.
    std::size_t width;
    std::uint8_t* column = nullptr;
  };

  void add_row(RowLocation location, wire::Bytes payload) {
    if (next_copy_ != nullptr) copy_row(payload);
    std::construct_at(next_++, location);
    // The processor cannot prefetch for so many tables that are filled in turn.
    prefetch_ahead(next_, cache_line_size);
  }
  void note_more(const Record& record);
  void copy_row(wire::Bytes payload);
  void transpose_rows(std::size_t first_row, std::span<const RowLocation> block,
                      const std::uint8_t* copies, const FilePart& part,
                      std::vector<std::uint8_t>& scratch) const;
  void fill_columns(std::size_t first_row, std::span<const std::uint8_t* const> rows) const;
  static void fill_column(const ColumnSlot& slot, std::size_t first_row,
                          std::span<const std::uint8_t* const> rows);

  RowLocation* next_ = nullptr;
  RowLocation* block_end_ = nullptr;
  std::uint8_t* next_copy_ = nullptr;
  std::uint32_t epoch_;
  bool is_text_;
  RowLocation* block_ = nullptr;
  std::size_t rows_ = 0;       // It counts the rows before `block_`.
  std::size_t row_start_ = 0;  // The first wanted element of a payload begins here.
  std::size_t row_size_ = 0;   // The last one ends here.
  std::int64_t* times_ = nullptr;
  std::uint64_t* offsets_ = nullptr;
  std::uint32_t* lengths_ = nullptr;
  std::vector<Block> blocks_;
  std::vector<std::uint8_t> parsed_lines_;
  std::vector<std::string_view> cells_;
  std::vector<EpochStart> epoch_starts_;
  std::vector<ColumnSlot> slots_;
  Table table_;
};

}  // namespace mavloom::log
