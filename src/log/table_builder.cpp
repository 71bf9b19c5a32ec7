#include "log/table_builder.hpp"

#include <array>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"

namespace mavloom::log {
namespace {

std::size_t aligned(std::size_t size) { return (size + 7) / 8 * 8; }

template <class Word>
void gather(std::span<const std::uint8_t* const> rows, std::size_t offset, std::uint8_t* out) {
#pragma GCC unroll 8
  for (const std::uint8_t* row : rows) {
    std::memcpy(out, row + offset, sizeof(Word));
    out += sizeof(Word);
  }
}

}  // namespace

TableBuilder::TableBuilder(const Record& first, const std::vector<Element>& elements)
    : epoch_(first.epoch),
      is_text_(first.type->encoding != RecordType::Encoding::binary),
      epoch_starts_{{0, first.epoch}},
      table_{.type = first.type, .source = first.source, .instance = first.instance()} {
  for (const Element& element : elements) {
    const Field& field = *element.field;
    const FieldType type = is_text_ && !field.is_text() ? FieldType::float64 : field.type;
    const std::size_t width = field.is_text() ? field.count : size_of(type);
    const std::size_t offset = is_text_ ? row_size_ : field.offset + element.index * width;
    row_size_ = std::max(row_size_, offset + width);
    lanes_.push_back({offset, width});
    table_.columns.push_back({.element = element, .type = type});
  }
}

std::span<const RowNote> TableBuilder::swap_block(RowNote* room) {
  const std::span<const RowNote> rows(block_, next_);
  rows_ += rows.size();
  block_ = next_ = room;
  block_end_ = room == nullptr ? nullptr : room + block_rows;
  return rows;
}

void TableBuilder::note_more(const Record& record) {
  const std::size_t row = rows_ + static_cast<std::size_t>(next_ - block_);
  if (record.epoch != epoch_) epoch_starts_.push_back({row, epoch_ = record.epoch});
  if (!is_text_) return;
  parsed_lines_.resize((row + 1) * row_size_);
  split_cells(*record.type, as_text(record.payload), cells_);
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const Element& element = table_.columns[i].element;
    const Value value = parse_cell(*element.field, cells_[element.field->offset], element.index);
    std::uint8_t* out = &parsed_lines_[row * row_size_ + lanes_[i].offset];
    if (element.field->is_text()) {
      std::ranges::copy(value.text().substr(0, lanes_[i].width), out);
    } else {
      const double number = value.number();
      std::memcpy(out, &number, sizeof number);
    }
  }
}

std::size_t TableBuilder::bytes_needed() const {
  std::size_t size = rows_ * (sizeof *times_ + sizeof *offsets_ + 2 * sizeof *lengths_);
  for (const Lane& lane : lanes_) size += aligned(rows_ * lane.width);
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
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    table_.columns[i].data = lanes_[i].column = memory;
    table_.columns[i].rows = rows_;
    memory += aligned(rows_ * lanes_[i].width);
  }
}

void TableBuilder::fill_lane(const Lane& lane, std::span<const std::uint8_t* const> rows) const {
  std::uint8_t* out = lane.column + transposed_ * lane.width;
  switch (lane.width) {
    case 1:
      return gather<std::uint8_t>(rows, lane.offset, out);
    case 2:
      return gather<std::uint16_t>(rows, lane.offset, out);
    case 4:
      return gather<std::uint32_t>(rows, lane.offset, out);
    case 8:
      return gather<std::uint64_t>(rows, lane.offset, out);
    default:
      for (const std::uint8_t* row : rows) out = std::copy_n(row + lane.offset, lane.width, out);
  }
}

void TableBuilder::transpose(std::span<const RowNote> block, wire::Bytes file,
                             std::vector<std::uint8_t>& scratch) {
  std::array<const std::uint8_t*, block_rows> rows;
  const std::size_t row_size = row_size_;
  std::size_t shortest = row_size;
  std::int64_t* times = times_ + transposed_;
  std::uint64_t* offsets = offsets_ + transposed_;
  std::uint32_t* lengths = lengths_ + transposed_;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const RowNote note = block[i];
    rows[i] = file.data() + note.payload_offset();
    __builtin_prefetch(rows[i]);
    __builtin_prefetch(rows[i] + note.payload_size());
    shortest = std::min(shortest, note.payload_size());
    times[i] = note.time_us;
    offsets[i] = note.offset();
    lengths[i] = note.length();
  }

  if (is_text_) {
    for (std::size_t i = 0; i < block.size(); ++i)
      rows[i] = parsed_lines_.data() + (transposed_ + i) * row_size;
  } else if (shortest < row_size) {
    scratch.assign(block.size() * row_size, 0);
    for (std::size_t i = 0; i < block.size(); ++i) {
      const std::size_t size = std::min(block[i].payload_size(), row_size);
      rows[i] = static_cast<std::uint8_t*>(std::memcpy(&scratch[i * row_size], rows[i], size));
    }
  }
  for (const Lane& lane : lanes_) fill_lane(lane, std::span(rows).first(block.size()));
  transposed_ += block.size();
}

}  // namespace mavloom::log
