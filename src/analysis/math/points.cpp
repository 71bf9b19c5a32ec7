#include "mavloom/analysis/points.hpp"

#include <cmath>
#include <type_traits>

#include "analysis/math/series.hpp"

namespace mavloom::analysis {
namespace {

template <class Stored>
constexpr PackedColumn::Type packed_type_of() {
  using enum PackedColumn::Type;
  if (std::is_same_v<Stored, std::uint8_t>) return uint8;
  if (std::is_same_v<Stored, std::int16_t>) return int16;
  if (std::is_same_v<Stored, std::uint16_t>) return uint16;
  if (std::is_same_v<Stored, std::int32_t>) return int32;
  if (std::is_same_v<Stored, std::uint32_t>) return uint32;
  return std::is_same_v<Stored, float> ? float32 : float64;
}

std::size_t width_of(PackedColumn::Type type) {
  using enum PackedColumn::Type;
  if (type == uint8) return 1;
  if (type == int16 || type == uint16) return 2;
  return type == float64 ? 8 : 4;
}

}  // namespace

template <class Stored>
PackedColumn PackedColumn::from_stored(std::vector<Stored> stored, ColumnScale scale) {
  stored.shrink_to_fit();
  const auto owner = std::make_shared<const std::vector<Stored>>(std::move(stored));
  PackedColumn column;
  column.data_ = std::shared_ptr<const void>(owner, owner->data());
  column.size_ = owner->size();
  column.scale_ = scale;
  column.type_ = packed_type_of<Stored>();
  return column;
}

template PackedColumn PackedColumn::from_stored(std::vector<std::uint8_t>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<std::int16_t>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<std::uint16_t>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<std::int32_t>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<std::uint32_t>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<float>, ColumnScale);
template PackedColumn PackedColumn::from_stored(std::vector<double>, ColumnScale);

// Each value is stored and read back, and the attempt ends at the first that comes back changed.
// An integer type gives up its largest number to stand for NaN.
template <class Stored>
bool PackedColumn::try_to_hold(std::span<const double> values, ColumnScale scale) {
  using Limits = std::numeric_limits<Stored>;
  const double to_stored = scale.divisor / scale.multiplier;
  std::vector<Stored> stored;
  stored.reserve(values.size());
  for (const double value : values) {
    if (!is_known(value)) {
      stored.push_back(Limits::is_integer ? Limits::max() : Limits::quiet_NaN());
      continue;
    }
    double number = value * to_stored;
    if (!(number >= static_cast<double>(Limits::lowest()) &&
          number < static_cast<double>(Limits::max()) - 0.5)) {
      return false;
    }
    if (Limits::is_integer) number += std::copysign(0.5, number);  // The cast then rounds.
    const auto narrowed = static_cast<Stored>(number);
    const double widened = narrowed;
    const double divided = scale.divisor == 1 ? widened : widened / scale.divisor;
    if (!is_identical(divided * scale.multiplier, value)) return false;
    stored.push_back(narrowed);
  }
  *this = from_stored(std::move(stored), scale);
  if (Limits::is_integer) missing_ = Limits::max();
  return true;
}

PackedColumn PackedColumn::pack(std::vector<double> values, ColumnScale scale) {
  PackedColumn column;
  const bool is_narrowed = column.try_to_hold<std::uint8_t>(values, scale) ||
                           column.try_to_hold<std::int16_t>(values, scale) ||
                           column.try_to_hold<std::uint16_t>(values, scale) ||
                           column.try_to_hold<std::uint32_t>(values, scale) ||
                           column.try_to_hold<std::int32_t>(values, scale) ||
                           column.try_to_hold<float>(values, scale);
  if (is_narrowed) return column;
  return from_stored(std::move(values));
}

PackedColumn PackedColumn::slice(std::size_t begin, std::size_t end) const {
  PackedColumn part = *this;
  part.data_ = std::shared_ptr<const void>(
      data_, static_cast<const std::byte*>(data()) + begin * width_of(type_));
  part.size_ = end - begin;
  return part;
}

PackedColumn PackedColumn::with_multiplier(double multiplier) const {
  PackedColumn scaled = *this;
  scaled.scale_.multiplier = multiplier;
  return scaled;
}

std::size_t PackedColumn::size_in_bytes() const { return size_ * width_of(type_); }

Points::Points(std::span<const Point> points) {
  const auto column_of = [&](auto Point::* member) {
    std::vector<double> numbers;
    numbers.reserve(points.size());
    for (const Point& point : points) numbers.push_back(static_cast<double>(point.*member));
    return numbers;
  };
  PointIndex index{column_of(&Point::time), PackedColumn::pack(column_of(&Point::offset)),
                   PackedColumn::pack(column_of(&Point::length))};
  *this = Points(std::make_shared<const PointIndex>(std::move(index)),
                 PackedColumn::pack(column_of(&Point::value)));
}

PackedColumn Points::offsets() const {
  return empty() ? PackedColumn() : index_->offsets.slice(first_row(), first_row() + size());
}

PackedColumn Points::lengths() const {
  return empty() ? PackedColumn() : index_->lengths.slice(first_row(), first_row() + size());
}

Points Points::slice(std::size_t begin, std::size_t end) const {
  Points part = with_values(values_.slice(begin, end));
  part.times_ += begin;
  return part;
}

Points Points::with_values(PackedColumn values) const {
  Points other;
  other.index_ = index_;
  other.times_ = times_;
  other.values_ = std::move(values);
  return other;
}

std::vector<Point> Points::to_vector() const {
  std::vector<Point> all;
  all.reserve(size());
  for (const Point point : *this) all.push_back(point);
  return all;
}

}  // namespace mavloom::analysis
