#include "log/tables/compact_table_builder.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "log/bytes.hpp"
#include "log/dataflash/cells.hpp"
#include "log/type_store.hpp"

namespace mavloom::log {
namespace {

// One value in each of the rows that wait to be packed.
struct WaitingValues {
  const std::uint8_t* first;
  std::size_t stride;
  std::size_t count;
};

// A signed type is widened with its sign, so that one that passes zero stays in a narrow range.
template <class Number>
void pack_as(WaitingValues values, SharingPacker& out) {
  std::array<std::uint64_t, base::CompactIntegers::block_size> block;
  for (std::size_t i = 0; i < values.count; ++i)
    block[i] = static_cast<std::uint64_t>(load<Number>(values.first + i * values.stride));
  out.append_block(std::span(block).first(values.count));
}

// A text that repeats the one before is stored once.
void pack_texts(WaitingValues values, CompactColumn& column, SharingPacker& out) {
  std::array<std::uint64_t, base::CompactIntegers::block_size> starts;
  std::string_view previous;
  for (std::size_t i = 0; i < values.count; ++i) {
    const std::string_view text =
        until_nul(as_text({values.first + i * values.stride, column.element.field->count}));
    if (i == 0 || text != previous) column.texts.append(text).push_back('\0');
    starts[i] = column.texts.size() - text.size() - 1;
    previous = text;
  }
  out.append_block(std::span(starts).first(values.count));
}

void pack_column(WaitingValues values, CompactColumn& column, SharingPacker& out) {
  using enum StoredType;
  switch (column.type) {
    case text:
      return pack_texts(values, column, out);
    case uint8:
    case int8:
      return pack_as<std::uint8_t>(values, out);
    case uint16:
    case float16:
      return pack_as<std::uint16_t>(values, out);
    case int16:
      return pack_as<std::int16_t>(values, out);
    case uint32:
    case float32:
      return pack_as<std::uint32_t>(values, out);
    case int32:
      return pack_as<std::int32_t>(values, out);
    case uint64:
    case int64:
    case float64:
      return pack_as<std::uint64_t>(values, out);
  }
}

const base::CompactIntegers* stored_in(const CompactTable* table, const Element& element) {
  if (table == nullptr) return nullptr;
  if (table->sender_time && table->sender_time->element.field == element.field)
    return &table->sender_time->stored;
  const CompactColumn* column = table->column(element.name());
  return column == nullptr ? nullptr : &column->stored;
}

}  // namespace

CompactTableBuilder::CompactTableBuilder(const Reader& reader, const Record& first,
                                         std::vector<Element> elements, const CompactTable* earlier)
    : is_text_(first.type->encoding != RecordType::Encoding::binary),
      wanted_columns_(elements.size()),
      time_field_(first.source ? static_cast<const Layout*>(first.type)->time_field : nullptr),
      table_{.reader = reader,
             .type = first.type,
             .source = first.source,
             .instance = first.instance()} {
  if (earlier != nullptr) {
    stamps_ = SharingPacker(&earlier->stamps);
    offsets_ = SharingPacker(&earlier->offsets);
    lengths_ = SharingPacker(&earlier->lengths);
  }
  if (time_field_ != nullptr && std::ranges::count(elements, time_field_, &Element::field) == 0)
    elements.push_back({time_field_});
  table_.columns.reserve(elements.size());
  for (const Element& element : elements) {
    const RecordField& field = *element.field;
    const StoredType type = is_text_ && !field.is_text() ? StoredType::float64 : field.type;
    const std::size_t width = field.is_text() ? field.size() : size_of(type);
    const std::size_t begin = is_text_ ? payload_end_ : field.offset + element.index * width;
    payload_begin_ = std::min(payload_begin_, begin);
    payload_end_ = std::max(payload_end_, begin + width);
    places_in_row_.push_back(begin);
    table_.columns.push_back({.element = element, .type = type});
    packers_.emplace_back(stored_in(earlier, element));
  }
  for (std::size_t& place : places_in_row_) place = place - payload_begin_ + place_bytes;
  if (!elements.empty()) row_bytes_ += payload_end_ - payload_begin_;
}

bool CompactTableBuilder::is_too_soon(const Record& record, std::int64_t interval_us) const {
  if (!record.time_us) return false;
  const auto since_us =
      static_cast<std::uint64_t>(*record.time_us) - static_cast<std::uint64_t>(last_us_);
  return since_us > 0 && std::cmp_less(since_us, interval_us);
}

// A trimmed payload leaves the rest of its row as zeros.
void CompactTableBuilder::add(const Record& record) {
  const std::size_t used = waiting_count_ * row_bytes_;
  if (used == waiting_.size()) waiting_.resize(std::max(2 * used, row_bytes_));
  std::uint8_t* row = &waiting_[used];
  const std::uint64_t place[] = {static_cast<std::uint64_t>(record.time_us.value_or(no_time)),
                                 record.offset, record.bytes.size()};
  std::memcpy(row, place, place_bytes);
  last_us_ = record.time_us.value_or(last_us_);
  const std::size_t end = std::min(record.payload.size(), payload_end_);
  if (is_text_) {
    parse_line(record, row);
  } else if (end > payload_begin_) {
    std::memcpy(row + place_bytes, &record.payload[payload_begin_], end - payload_begin_);
  }
  if (++waiting_count_ == base::CompactIntegers::block_size) pack_waiting_rows();
}

void CompactTableBuilder::parse_line(const Record& record, std::uint8_t* row) {
  split_cells(*record.type, as_text(record.payload), cells_);
  for (std::size_t i = 0; i < places_in_row_.size(); ++i) {
    const auto [field, index] = table_.columns[i].element;
    const Value value = parse_cell(*field, cells_[field->offset], index);
    if (field->is_text()) {
      std::ranges::copy(value.text().substr(0, field->size()), row + places_in_row_[i]);
    } else {
      const double number = value.number();
      std::memcpy(row + places_in_row_[i], &number, sizeof number);
    }
  }
}

void CompactTableBuilder::pack_waiting_rows() {
  const auto values_at = [&](std::size_t place) {
    return WaitingValues{waiting_.data() + place, row_bytes_, waiting_count_};
  };
  pack_as<std::uint64_t>(values_at(0), stamps_);
  pack_as<std::uint64_t>(values_at(sizeof(std::uint64_t)), offsets_);
  pack_as<std::uint64_t>(values_at(2 * sizeof(std::uint64_t)), lengths_);
  for (std::size_t i = 0; i < places_in_row_.size(); ++i)
    pack_column(values_at(places_in_row_[i]), table_.columns[i], packers_[i]);
  std::ranges::fill(waiting_, std::uint8_t{0});
  waiting_count_ = 0;
}

CompactTable CompactTableBuilder::finish() {
  pack_waiting_rows();
  table_.stamps = stamps_.finish();
  table_.offsets = offsets_.finish();
  table_.lengths = lengths_.finish();
  for (std::size_t i = 0; i < packers_.size(); ++i) {
    CompactColumn& column = table_.columns[i];
    column.stored = packers_[i].finish();
    if (column.element.field == time_field_) table_.sender_time = column;
  }
  table_.columns.resize(wanted_columns_);
  return std::move(table_);
}

}  // namespace mavloom::log
