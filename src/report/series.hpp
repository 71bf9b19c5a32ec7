#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mavloom/analysis/points.hpp"
#include "mavloom/log/compact_table.hpp"
#include "report/point.hpp"
#include "report/streams.hpp"

namespace mavloom::reports {

/// A value for each of a run of records, in time order. It reads a field or a signal where it lies,
/// and so holds memory only for values that were computed. Copies are cheap.
class Series {
 public:
  /// Both must outlive it.
  Series(const Stream& stream, const log::CompactColumn& column)
      : times_(stream.times), file_(stream.file), stream_(&stream), column_(&column) {}
  Series(analysis::Points points, std::size_t file)
      : times_(points.times()), file_(file), points_(std::move(points)) {}

  /// The same records with other values, one for each.
  Series with_values(std::vector<double> values) const {
    Series other = *this;
    other.computed_ = std::make_shared<const std::vector<double>>(std::move(values));
    return other;
  }

  std::size_t size() const { return times_.size(); }
  std::size_t file() const { return file_; }
  std::size_t computed_bytes() const { return computed_ ? size() * sizeof(double) : 0; }
  /// If it is true, an index means the same record in both.
  bool shares_records_with(const Series& other) const {
    return times_.data() == other.times_.data() && size() == other.size();
  }

  double time(std::size_t index) const { return times_[index]; }
  double value(std::size_t index) const {
    if (computed_) return (*computed_)[index];
    return stream_ != nullptr ? stream_->value(*column_, index) : points_.value(index);
  }
  Point point(std::size_t index) const {
    if (stream_ == nullptr)
      return {time(index), value(index), points_.offset(index), points_[index].length};
    const std::size_t row = stream_->row(index);
    return {time(index), value(index), stream_->table->offsets[row], stream_->table->length(row)};
  }

 private:
  std::span<const double> times_;
  std::size_t file_;
  const Stream* stream_ = nullptr;
  const log::CompactColumn* column_ = nullptr;
  analysis::Points points_;
  std::shared_ptr<const std::vector<double>> computed_;
};

}  // namespace mavloom::reports
