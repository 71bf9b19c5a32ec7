#include "log/tables/value_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "mavloom/base/encoding.hpp"
#include "mavloom/log/columns.hpp"

namespace mavloom::log {
namespace {

template <class Word>
void copy_words(const void* from, std::span<const std::uint64_t> rows, std::uint8_t* out) {
  for (const std::uint64_t row : rows) {
    std::memcpy(out, static_cast<const std::uint8_t*>(from) + row * sizeof(Word), sizeof(Word));
    out += sizeof(Word);
  }
}

ValueColumn take_numbers(const ValueColumn& column, std::span<const std::uint64_t> rows) {
  const std::size_t width = size_of(column.type) * std::max<std::size_t>(column.array_size, 1);
  std::vector<std::uint64_t> words((rows.size() * width + 7) / 8);
  auto* out = reinterpret_cast<std::uint8_t*>(words.data());
  if (width == sizeof(std::uint32_t)) {
    copy_words<std::uint32_t>(column.data, rows, out);
  } else if (width == sizeof(std::uint64_t)) {
    copy_words<std::uint64_t>(column.data, rows, out);
  } else {
    for (const std::uint64_t row : rows)
      out = std::copy_n(static_cast<const std::uint8_t*>(column.data) + row * width, width, out);
  }
  return column_of(column.name, column.type, std::move(words));
}

ValueColumn take_texts(const ValueColumn& column, std::span<const std::uint64_t> rows) {
  TextColumnBuilder texts;
  for (const std::uint64_t row : rows) texts.add(column.text(row));
  return texts.finish(column.name);
}

ValueColumn take_values(const ValueColumn& column, std::span<const std::uint64_t> rows) {
  ValueColumn taken =
      column.type == StoredType::text ? take_texts(column, rows) : take_numbers(column, rows);
  taken.unit = column.unit;
  taken.array_size = column.array_size;
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; column.presence != nullptr && i < rows.size(); ++i) {
    if (!column.has_value(rows[i])) missing.push_back(i);
  }
  mark_missing(taken, rows.size(), missing);
  return taken;
}

}  // namespace

std::string unit_of_values(const RecordField& field) {
  if (field.unit.empty()) return {};
  const std::string unit = base::replace_invalid_utf8(field.unit);
  return field.multiplier == 1 ? unit : fmt::format("{} {}", field.multiplier, unit);
}

void mark_missing(ValueColumn& column, std::size_t rows, const std::vector<std::size_t>& missing) {
  if (missing.empty()) return;
  using Memory = std::pair<std::vector<std::uint8_t>, std::shared_ptr<const void>>;
  const auto memory =
      std::make_shared<Memory>(std::vector<std::uint8_t>((rows + 7) / 8, 0xFF), column.memory);
  for (const std::size_t row : missing)
    memory->first[row / 8] &= static_cast<std::uint8_t>(~(1U << (row % 8)));
  column.presence = memory->first.data();
  column.memory = memory;
}

void mark_missing_times(ValueColumn& column, std::size_t rows) {
  const auto* times = static_cast<const std::int64_t*>(column.data);
  std::vector<std::size_t> missing;
  for (std::size_t row = 0; row < rows; ++row) {
    if (times[row] == no_time) missing.push_back(row);
  }
  mark_missing(column, rows, missing);
}

void TextColumnBuilder::add(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) {
    bytes_ += text;
  } else {
    bytes_ += base::replace_invalid_utf8(text);
  }
  offsets_.push_back(static_cast<std::int64_t>(bytes_.size()));
}

ValueColumn TextColumnBuilder::finish(std::string name) {
  const auto memory = std::make_shared<const TextColumnBuilder>(std::move(*this));
  return {.name = std::move(name),
          .type = StoredType::text,
          .data = memory->bytes_.data(),
          .text_offsets = memory->offsets_.data(),
          .memory = memory};
}

Result<TypeTable> take_rows(const TypeTable& table, std::span<const std::uint64_t> rows) {
  const auto beyond = std::ranges::find_if(rows, [&](auto row) { return row >= table.rows; });
  if (beyond != rows.end()) {
    return fail(ErrorCode::invalid_argument,
                fmt::format("there is no row {} in a table of {}", *beyond, table.rows));
  }
  TypeTable taken = table;
  taken.rows = rows.size();
  for (ValueColumn& column : taken.places) column = take_values(column, rows);
  for (ValueColumn& column : taken.fields) column = take_values(column, rows);
  return taken;
}

}  // namespace mavloom::log
