#include "log/tables/table_builder.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"

namespace mavloom::log {
namespace {

std::uint64_t aligned(std::uint64_t size) { return (size + 7) / 8 * 8; }

void prefetch_all(std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += cache_line_size)
    __builtin_prefetch(&bytes[at], 0, 2);
}

template <class Word>
void gather(std::span<const std::uint8_t* const> rows, std::size_t offset, std::uint8_t* out) {
#pragma GCC unroll 8
  for (const std::uint8_t* row : rows) {
    std::memcpy(out, row + offset, sizeof(Word));
    out += sizeof(Word);
  }
}

// Most fields are floats side by side. Four rows of four are turned around in vector registers.
void gather_four_columns(std::span<const std::uint8_t* const> rows, std::size_t offset,
                         std::array<std::uint8_t*, 4> out) {
  using Four [[gnu::vector_size(16)]] = std::uint32_t;
  constexpr std::size_t word = sizeof(std::uint32_t);
  std::size_t row = 0;
  const auto take = [&](std::size_t k) {
    Four four;
    std::memcpy(&four, rows[row + k] + offset, sizeof four);
    return four;
  };
  const auto put = [&](std::size_t k, Four four) {
    std::memcpy(out[k] + row * word, &four, sizeof four);
  };
  for (; row + 4 <= rows.size(); row += 4) {
    const Four a = take(0);
    const Four b = take(1);
    const Four c = take(2);
    const Four d = take(3);
    const Four ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Four cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    const Four ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    const Four cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
    put(0, __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5));
    put(1, __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7));
    put(2, __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5));
    put(3, __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7));
  }
  for (std::size_t k = 0; k < out.size(); ++k)
    gather<std::uint32_t>(rows.subspan(row), offset + k * word, out[k] + row * word);
}

}  // namespace

TableBuilder::TableBuilder(const Record& first, const std::vector<Element>& elements,
                           bool has_whole_arrays)
    : epoch_(first.epoch),
      is_text_(first.type->encoding != RecordType::Encoding::binary),
      epoch_starts_{{0, first.epoch}},
      table_{.type = first.type, .source = first.source, .instance = first.instance()} {
  slots_.reserve(elements.size());
  table_.columns.reserve(elements.size());
  for (const Element& element : elements) {
    const RecordField& field = *element.field;
    const StoredType type = is_text_ && !field.is_text() ? StoredType::float64 : field.type;
    const std::size_t width = field.is_text() || has_whole_arrays ? field.size() : size_of(type);
    const std::size_t offset = is_text_ ? row_size_ : field.offset + element.index * width;
    row_size_ = std::max(row_size_, offset + width);
    slots_.push_back({offset, width});
    table_.columns.push_back({.element = element, .type = type});
  }
  if (!slots_.empty()) row_start_ = std::ranges::min(slots_, {}, &ColumnSlot::offset).offset;
  for (ColumnSlot& slot : slots_) slot.offset -= row_start_;
}

void TableBuilder::swap_block(std::shared_ptr<std::uint8_t> room,
                              std::shared_ptr<std::uint8_t> copies) {
  rows_ += static_cast<std::size_t>(next_ - block_);
  block_ = next_ = reinterpret_cast<RowLocation*>(room.get());
  block_end_ = room ? block_ + block_rows : nullptr;
  next_copy_ = copies.get();
  if (room) blocks_.push_back({{std::move(room), block_}, std::move(copies)});
}

// A trimmed payload leaves the rest of its row as zeros.
void TableBuilder::copy_row(wire::Bytes payload) {
  const std::size_t end = std::min(payload.size(), row_size_);
  if (end > row_start_) std::memcpy(next_copy_, &payload[row_start_], end - row_start_);
  next_copy_ += row_size_ - row_start_;
}

void TableBuilder::note_more(const Record& record) {
  const std::size_t row = rows_ + static_cast<std::size_t>(next_ - block_);
  if (record.epoch != epoch_) epoch_starts_.push_back({row, epoch_ = record.epoch});
  if (!is_text_) return;
  parsed_lines_.resize((row + 1) * row_size_);
  split_cells(*record.type, as_text(record.payload), cells_);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Element& element = table_.columns[i].element;
    const Value value = parse_cell(*element.field, cells_[element.field->offset], element.index);
    std::uint8_t* out = &parsed_lines_[row * row_size_ + slots_[i].offset];
    if (element.field->is_text()) {
      std::ranges::copy(value.text().substr(0, slots_[i].width), out);
    } else {
      const double number = value.number();
      std::memcpy(out, &number, sizeof number);
    }
  }
}

std::uint64_t TableBuilder::bytes_needed() const {
  const std::uint64_t rows = rows_;  // The products may not fit a `size_t` of 32 bits.
  std::uint64_t size =
      rows * (sizeof *times_ + sizeof *offsets_ + sizeof *lengths_ + sizeof epoch_);
  for (const ColumnSlot& slot : slots_) size += aligned(rows * slot.width);
  return size;
}

void TableBuilder::place(std::uint8_t* memory, std::shared_ptr<const void> owner) {
  table_.memory = std::move(owner);
  times_ = reinterpret_cast<std::int64_t*>(memory);
  offsets_ = reinterpret_cast<std::uint64_t*>(times_ + rows_);
  lengths_ = reinterpret_cast<std::uint32_t*>(offsets_ + rows_);
  std::uint32_t* epochs = lengths_ + rows_;
  table_.times_us = {times_, rows_};
  table_.offsets = {offsets_, rows_};
  table_.lengths = {lengths_, rows_};
  table_.epochs = {epochs, rows_};
  for (std::size_t i = 0; i < epoch_starts_.size(); ++i) {
    const std::size_t end = i + 1 < epoch_starts_.size() ? epoch_starts_[i + 1].row : rows_;
    std::fill(epochs + epoch_starts_[i].row, epochs + end, epoch_starts_[i].epoch);
  }

  memory = reinterpret_cast<std::uint8_t*>(epochs + rows_);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    table_.columns[i].data = slots_[i].column = memory;
    table_.columns[i].rows = rows_;
    memory += aligned(rows_ * slots_[i].width);
  }
}

void TableBuilder::fill_column(const ColumnSlot& slot, std::size_t first_row,
                               std::span<const std::uint8_t* const> rows) {
  std::uint8_t* out = slot.column + first_row * slot.width;
  switch (slot.width) {
    case 1:
      return gather<std::uint8_t>(rows, slot.offset, out);
    case 2:
      return gather<std::uint16_t>(rows, slot.offset, out);
    case 4:
      return gather<std::uint32_t>(rows, slot.offset, out);
    case 8:
      return gather<std::uint64_t>(rows, slot.offset, out);
    default:
      for (const std::uint8_t* row : rows) out = std::copy_n(row + slot.offset, slot.width, out);
  }
}

void TableBuilder::fill_columns(std::size_t first_row,
                                std::span<const std::uint8_t* const> rows) const {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const auto continues_run = [&](std::size_t k) {
      return i + k < slots_.size() && slots_[i + k].width == sizeof(std::uint32_t) &&
             slots_[i + k].offset == slots_[i].offset + k * sizeof(std::uint32_t);
    };
    if (!continues_run(0) || !continues_run(1) || !continues_run(2) || !continues_run(3)) {
      fill_column(slots_[i], first_row, rows);
      continue;
    }
    std::array<std::uint8_t*, 4> out;
    for (std::size_t k = 0; k < out.size(); ++k)
      out[k] = slots_[i + k].column + first_row * sizeof(std::uint32_t);
    gather_four_columns(rows, slots_[i].offset, out);
    i += out.size() - 1;
  }
}

RowRange TableBuilder::rows_in(ByteRange range) const {
  const auto rows_before = [&](std::uint64_t offset) {
    const auto rows = std::views::iota(std::size_t{0}, rows_);
    const auto is_before = [&](std::size_t row) {
      return blocks_[row / block_rows].notes.get()[row % block_rows].offset() < offset;
    };
    return static_cast<std::size_t>(std::ranges::partition_point(rows, is_before) - rows.begin());
  };
  const std::size_t begin = rows_before(range.offset);
  return {begin, begin, rows_before(range.end())};
}

const RowLocation* TableBuilder::transpose(RowRange& rows, const FilePart& part,
                                           std::vector<std::uint8_t>& scratch) {
  const auto is_held = [&](const RowLocation& note) { return part.holds_end_of(note); };
  while (rows.next < rows.end) {
    const std::size_t index = rows.next / block_rows;
    const std::size_t block_start = index * block_rows;
    const std::size_t skipped = rows.next - block_start;
    const std::uint8_t* copies = blocks_[index].copies.get();
    if (copies != nullptr) copies += skipped * (row_size_ - row_start_);
    if (is_text_) copies = parsed_lines_.data() + rows.next * row_size_;
    const RowLocation* first = blocks_[index].notes.get() + skipped;
    const RowLocation* end = first + std::min(block_rows - skipped, rows.end - rows.next);
    const bool leaves_part = !is_text_ && copies == nullptr && !is_held(end[-1]);
    if (leaves_part) {
      end = std::find_if_not(first, end, is_held);
    } else if (block_start + block_rows < rows.end) {
      prefetch_all(std::as_bytes(std::span(blocks_[index + 1].notes.get(), block_rows)));
    }
    if (end != first) transpose_rows(rows.next, {first, end}, copies, part, scratch);
    rows.next += static_cast<std::size_t>(end - first);
    if (leaves_part) return end;
    // Another thread may need a block that is only partly in the range.
    if (block_start >= rows.begin && rows.next == std::min(block_start + block_rows, rows_))
      blocks_[index] = {};
  }
  return nullptr;
}

void TableBuilder::transpose_rows(std::size_t first_row, std::span<const RowLocation> block,
                                  const std::uint8_t* copies, const FilePart& part,
                                  std::vector<std::uint8_t>& scratch) const {
  std::array<const std::uint8_t*, block_rows> rows;
  const std::size_t width = row_size_ - row_start_;
  std::size_t shortest = row_size_;
  std::int64_t* times = times_ + first_row;
  std::uint64_t* offsets = offsets_ + first_row;
  std::uint32_t* lengths = lengths_ + first_row;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const RowLocation note = block[i];
    shortest = std::min(shortest, note.payload_size());
    times[i] = note.time_us;
    offsets[i] = note.offset();
    lengths[i] = note.length();
  }

  const auto payload_of = [&](const RowLocation& note) {
    return part.bytes.data() + (note.payload_offset() - part.offset);
  };
  if (is_text_ || copies != nullptr) {
    for (std::size_t i = 0; i < block.size(); ++i) rows[i] = copies + i * width;
  } else if (shortest == row_size_) {
    for (std::size_t i = 0; i < block.size(); ++i) rows[i] = payload_of(block[i]) + row_start_;
  } else {
    scratch.assign(block.size() * width, 0);
    for (std::size_t i = 0; i < block.size(); ++i) {
      const std::size_t end = std::min(block[i].payload_size(), row_size_);
      rows[i] = &scratch[i * width];
      if (end > row_start_)
        std::memcpy(&scratch[i * width], payload_of(block[i]) + row_start_, end - row_start_);
    }
  }
  fill_columns(first_row, std::span(rows).first(block.size()));
}

}  // namespace mavloom::log
