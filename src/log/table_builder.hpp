#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "mavloom/log/columns.hpp"

namespace mavloom::log {

/// Makes one table: first it counts its rows, then it takes them, and turns each block of them into
/// columns while they are still in the cache.
class TableBuilder {
 public:
  TableBuilder(const Record& first, std::uint64_t instance, const std::vector<Element>& elements);

  void count(const Record& record) {
    if (record.epoch != epoch_starts_.back().epoch) epoch_starts_.push_back({rows_, record.epoch});
    ++rows_;
    if (is_text_) [[unlikely]]
      parse_line(record);
  }

  std::size_t bytes_needed() const;

  /// `memory` has `bytes_needed()`, and belongs to `owner`.
  void place(std::uint8_t* memory, std::shared_ptr<const void> owner);

  /// Once for each record that was counted. `payload` must stay where it is.
  void add(ByteRange range, std::int64_t time_us, wire::Bytes payload) {
    times_[added_] = time_us;
    offsets_[added_] = range.offset;
    lengths_[added_] = static_cast<std::uint32_t>(range.length);
    const bool is_whole = payload.size() >= row_size_ && !is_text_;
    block_[added_ - transposed_] = is_whole ? payload.data() : substitute(payload);
    if (++added_ - transposed_ == block_.size()) transpose();
  }

  Table finish();

 private:
  struct EpochStart {
    std::size_t row;
    std::uint32_t epoch;
  };
  struct Lane {
    std::size_t offset;  // In a row.
    std::size_t width;
    std::uint8_t* column = nullptr;
  };

  void parse_line(const Record& record);
  const std::uint8_t* substitute(wire::Bytes payload);
  void transpose();

  std::size_t added_ = 0;
  std::size_t transposed_ = 0;
  std::size_t row_size_ = 0;
  bool is_text_;
  std::int64_t* times_ = nullptr;
  std::uint64_t* offsets_ = nullptr;
  std::uint32_t* lengths_ = nullptr;
  std::vector<const std::uint8_t*> block_;
  // A text log's rows, parsed; or a block of trimmed payloads, filled up.
  std::vector<std::uint8_t> copies_;
  std::size_t rows_ = 0;
  std::vector<EpochStart> epoch_starts_;
  std::vector<Lane> lanes_;
  Table table_;
};

}  // namespace mavloom::log
