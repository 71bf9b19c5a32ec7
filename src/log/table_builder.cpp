#include "log/table_builder.hpp"

#include "log/bytes.hpp"

namespace mavloom::log {
namespace {

constexpr std::size_t block_rows = 256;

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

TableBuilder::TableBuilder(const Record& first, std::uint64_t instance,
                           const std::vector<Element>& elements)
    : is_text_(first.type->encoding != RecordType::Encoding::binary),
      epoch_starts_{{0, first.epoch}},
      table_{.type = first.type, .source = first.source, .instance = instance} {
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

void TableBuilder::parse_line(const Record& record) {
  copies_.resize(rows_ * row_size_);
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const Element& element = table_.columns[i].element;
    const Value value = record.value(*element.field, element.index);
    std::uint8_t* out = &copies_[(rows_ - 1) * row_size_ + lanes_[i].offset];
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
  block_.resize(std::min(rows_, block_rows));
}

const std::uint8_t* TableBuilder::substitute(wire::Bytes payload) {
  if (is_text_) return copies_.data() + added_ * row_size_;
  if (copies_.empty()) copies_.resize(block_.size() * row_size_);
  std::uint8_t* row = &copies_[(added_ - transposed_) * row_size_];
  std::memcpy(row, payload.data(), payload.size());
  return row;
}

void TableBuilder::transpose() {
  const auto rows = std::span(block_).first(added_ - transposed_);
  for (const Lane& lane : lanes_) {
    std::uint8_t* out = lane.column + transposed_ * lane.width;
    switch (lane.width) {
      case 1:
        gather<std::uint8_t>(rows, lane.offset, out);
        break;
      case 2:
        gather<std::uint16_t>(rows, lane.offset, out);
        break;
      case 4:
        gather<std::uint32_t>(rows, lane.offset, out);
        break;
      case 8:
        gather<std::uint64_t>(rows, lane.offset, out);
        break;
      default:
        for (const std::uint8_t* row : rows) out = std::copy_n(row + lane.offset, lane.width, out);
    }
  }
  transposed_ = added_;
  if (!is_text_) std::fill(copies_.begin(), copies_.end(), std::uint8_t{0});
}

Table TableBuilder::finish() {
  transpose();
  return std::move(table_);
}

}  // namespace mavloom::log
