#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// How the values of a signal are stored: as columns, which signals and flights share.
//
// Nothing here changes once it is made, so any thread may read it. A copy or a slice takes constant
// time and keeps the storage alive by itself: it needs neither the log nor the report.

namespace mavloom::analysis {

/// Turns a stored number into its value: `stored / divisor * multiplier`, in that order.
struct ColumnScale {
  double divisor = 1;
  double multiplier = 1;
};

/// A column of doubles, stored in a narrower type wherever that gives back the same bits.
///
/// `data`, `type`, `scale` and `missing` describe the storage, so that an array library can read it
/// in place.
class PackedColumn {
 public:
  enum class Type : std::uint8_t { uint8, int16, uint16, int32, uint32, float32, float64 };

  PackedColumn() = default;

  /// Chooses the narrowest type that holds every value. `scale` is the factor by which the values
  /// were made from whole numbers or floats, if they were. A wrong one only costs memory.
  static PackedColumn pack(std::vector<double> values, ColumnScale scale = {});

  /// Takes numbers as they are. `Stored` is one of the types that `Type` lists.
  template <class Stored>
  static PackedColumn from_stored(std::vector<Stored> stored, ColumnScale scale = {});

  std::size_t size() const { return size_; }
  /// `index` must be below `size`.
  double operator[](std::size_t index) const;

  /// The values from `begin` up to `end`, which must lie within the column.
  PackedColumn slice(std::size_t begin, std::size_t end) const;
  /// The same storage with another multiplier.
  PackedColumn with_multiplier(double multiplier) const;

  Type type() const { return type_; }
  /// The first of `size` stored numbers, which lie side by side.
  const void* data() const { return data_.get(); }
  std::size_t size_in_bytes() const;
  ColumnScale scale() const { return scale_; }
  /// The stored whole number that stands for NaN, or NaN if none does.
  double missing() const { return missing_; }

 private:
  double stored_at(std::size_t index) const;

  template <class Stored>
  bool try_to_hold(std::span<const double> values, ColumnScale scale);

  std::shared_ptr<const void> data_;
  std::size_t size_ = 0;
  ColumnScale scale_;
  double missing_ = std::numeric_limits<double>::quiet_NaN();
  Type type_ = Type::float64;
};

/// When each of a run of records was made, and where it lies in its file. The columns are equally
/// long, and `times` never goes back.
struct PointIndex {
  std::vector<double> times;  ///< In seconds on the session's clock.
  PackedColumn offsets;       ///< In bytes, as is the next.
  PackedColumn lengths;
};

/// One value of a signal, and the bytes of the record that it comes from.
struct Point {
  double time = 0;
  double value = 0;  ///< NaN where the record gave no usable reading.
  std::uint64_t offset = 0;
  std::uint32_t length = 0;
};

/// The points of a signal, in time order. All signals that come from the same records, or are
/// computed from them, share one `PointIndex`, and each adds only its column of values.
///
///     for (const analysis::Point point : signal.points) plot(point.time, point.value);
class Points {
 public:
  /// Gives each point by value. It is valid as long as the `Points` that it came from.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = Point;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Point;

    Iterator() = default;
    Iterator(const Points* points, std::size_t index) : points_(points), index_(index) {}

    Point operator*() const { return (*points_)[index_]; }
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    Iterator operator++(int) { return {points_, index_++}; }
    friend bool operator==(const Iterator&, const Iterator&) = default;

   private:
    const Points* points_ = nullptr;
    std::size_t index_ = 0;
  };

  Points() = default;
  /// `values` must have one value for each row of `index`.
  Points(std::shared_ptr<const PointIndex> index, PackedColumn values)
      : index_(std::move(index)), times_(index_->times.data()), values_(std::move(values)) {}
  /// Copies the points, which must be in time order.
  explicit Points(std::span<const Point> points);

  std::size_t size() const { return values_.size(); }
  bool empty() const { return size() == 0; }

  /// `index` must be below `size`. The first three are cheaper than the whole point.
  double time(std::size_t index) const { return times_[index]; }
  [[gnu::always_inline]] double value(std::size_t index) const { return values_[index]; }
  std::uint64_t offset(std::size_t index) const {
    return static_cast<std::uint64_t>(index_->offsets[first_row() + index]);
  }
  Point operator[](std::size_t index) const {
    return {time(index), value(index), offset(index),
            static_cast<std::uint32_t>(index_->lengths[first_row() + index])};
  }
  Point front() const { return (*this)[0]; }
  Point back() const { return (*this)[size() - 1]; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  /// The columns, without a copy. The span is valid as long as these points or a copy of them.
  std::span<const double> times() const { return {times_, size()}; }
  const PackedColumn& values() const { return values_; }
  PackedColumn offsets() const;
  PackedColumn lengths() const;

  /// The points from `begin` up to `end`, which must lie within these.
  Points slice(std::size_t begin, std::size_t end) const;
  /// The same records with other values, one for each point.
  Points with_values(PackedColumn values) const;

  /// Copies the points, at 32 bytes each.
  std::vector<Point> to_vector() const;

 private:
  std::size_t first_row() const { return static_cast<std::size_t>(times_ - index_->times.data()); }

  std::shared_ptr<const PointIndex> index_;
  const double* times_ = nullptr;
  PackedColumn values_;
};

// These two and `Points::value` are in every loop of the analysis, and g++ would not inline them.
[[gnu::always_inline]] inline double PackedColumn::stored_at(std::size_t index) const {
  const void* numbers = data_.get();
  if (type_ == Type::float64) return static_cast<const double*>(numbers)[index];
  if (type_ == Type::float32) return static_cast<const float*>(numbers)[index];
  if (type_ == Type::uint16) return static_cast<const std::uint16_t*>(numbers)[index];
  if (type_ == Type::uint8) return static_cast<const std::uint8_t*>(numbers)[index];
  if (type_ == Type::int16) return static_cast<const std::int16_t*>(numbers)[index];
  if (type_ == Type::uint32) return static_cast<const std::uint32_t*>(numbers)[index];
  return static_cast<const std::int32_t*>(numbers)[index];
}

[[gnu::always_inline]] inline double PackedColumn::operator[](std::size_t index) const {
  const double stored = stored_at(index);
  if (stored == missing_) return std::numeric_limits<double>::quiet_NaN();
  return (scale_.divisor == 1 ? stored : stored / scale_.divisor) * scale_.multiplier;
}

}  // namespace mavloom::analysis
