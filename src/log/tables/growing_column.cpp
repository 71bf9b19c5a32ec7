#include "log/tables/growing_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <variant>

#include "log/dataflash/cells.hpp"
#include "log/tables/value_columns.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::log {

GrowingColumn::GrowingColumn(const RecordField& field)
    : field_(&field), usual_kind_(is_real(field) ? Kind::real : Kind::integer) {
  if (field.is_text()) usual_kind_ = Kind::word;
}

bool GrowingColumn::matches(const RecordField& other) const {
  return other.name == field_->name && other.is_array == field_->is_array &&
         other.elements() == field_->elements() && other.is_text() == field_->is_text();
}

void GrowingColumn::add_cell(Kind kind, std::uint64_t bits) {
  if (kind != usual_kind_) odd_cells_.push_back({cells_.size(), kind});
  cells_.push_back(bits);
}

void GrowingColumn::add(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value.content()))
    return add_cell(Kind::integer, static_cast<std::uint64_t>(*whole));
  if (const auto* whole = std::get_if<std::uint64_t>(&value.content()))
    return add_cell(std::in_range<std::int64_t>(*whole) ? Kind::integer : Kind::large_integer,
                    *whole);
  // A text log may print a fraction where its FMT promises an integer.
  if (!value.is_text() || (!field_->is_text() && base::parse_number(value.text())))
    return add_cell(Kind::real, std::bit_cast<std::uint64_t>(value.number()));
  if (!field_->is_text() && value.text().empty()) return add_missing();
  add_cell(Kind::word, words_.size());
  words_.emplace_back(value.text());
}

std::size_t GrowingColumn::count_of(Kind kind) const {
  if (kind == usual_kind_) return cells_.size() - odd_cells_.size();
  return static_cast<std::size_t>(std::ranges::count(odd_cells_, kind, &OddCell::kind));
}

template <class Visit>
void GrowingColumn::visit_cells(Visit visit) {
  auto odd = odd_cells_.begin();
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const bool is_odd = odd != odd_cells_.end() && odd->index == i;
    visit(is_odd ? (odd++)->kind : usual_kind_, cells_[i], i);
  }
}

StoredType GrowingColumn::fitting_type() const {
  const bool has_only_words = words_.size() + count_of(Kind::missing) == cells_.size();
  const bool names_values = has_only_words || size_of(field_->type) == 1;
  if (field_->is_text() || (!words_.empty() && names_values && !field_->is_array))
    return StoredType::text;
  if (usual_kind_ == Kind::real || count_of(Kind::real) > 0) return StoredType::float64;
  const std::size_t large = count_of(Kind::large_integer);
  if (large == 0) return StoredType::int64;
  // A negative number has its top bit set, as a large one has.
  const auto has_top_bit = [](std::uint64_t cell) { return !std::in_range<std::int64_t>(cell); };
  const bool has_negative = std::cmp_greater(std::ranges::count_if(cells_, has_top_bit), large);
  return has_negative ? StoredType::float64 : StoredType::uint64;
}

ValueColumn GrowingColumn::finish_texts() {
  TextColumnBuilder texts;
  std::vector<std::size_t> missing;
  visit_cells([&](Kind kind, std::uint64_t cell, std::size_t row) {
    switch (kind) {
      case Kind::word:
        return texts.add(words_[cell]);
      case Kind::integer:
        return texts.add(std::to_string(static_cast<std::int64_t>(cell)));
      case Kind::large_integer:
        return texts.add(std::to_string(cell));
      case Kind::real:
        return texts.add(fmt::format("{}", std::bit_cast<double>(cell)));
      case Kind::missing:
        missing.push_back(row);
        return texts.add("");
    }
  });
  ValueColumn column = texts.finish(field_->name);
  mark_missing(column, cells_.size(), missing);
  return column;
}

ValueColumn GrowingColumn::finish_numbers(StoredType type) {
  const std::size_t elements = field_->elements();
  const std::size_t rows = cells_.size() / elements;
  std::vector<std::size_t> missing;
  const auto convert = [&](Kind kind, std::uint64_t& cell, std::size_t index) {
    double real = std::numeric_limits<double>::quiet_NaN();
    if (kind == Kind::real) return;
    if (kind == Kind::integer) real = static_cast<double>(static_cast<std::int64_t>(cell));
    if (kind == Kind::large_integer) real = static_cast<double>(cell);
    if (kind == Kind::word || kind == Kind::missing) {
      missing.push_back(index / elements);
      cell = 0;
    }
    if (type == StoredType::float64) cell = std::bit_cast<std::uint64_t>(real);
  };
  if (!odd_cells_.empty()) visit_cells(convert);
  ValueColumn column = column_of(field_->name, type, std::move(cells_), unit_of_values(*field_));
  column.array_size = field_->is_array ? field_->count : 0;
  mark_missing(column, rows, missing);
  return column;
}

ValueColumn GrowingColumn::finish() {
  const StoredType type = fitting_type();
  return type == StoredType::text ? finish_texts() : finish_numbers(type);
}

}  // namespace mavloom::log
