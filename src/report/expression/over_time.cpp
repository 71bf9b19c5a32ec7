#include "report/expression/over_time.hpp"

#include <cmath>

#include "report/thinning.hpp"

namespace mavloom::reports {
namespace {

// The mean of a window that only moves on. It never subtracts, since one wild value would then
// spoil the sums long after it had left the window.
class SlidingMean {
 public:
  explicit SlidingMean(const Series& series) : series_(series) {}

  std::size_t begin() const { return begin_; }
  std::size_t end() const { return end_; }
  double mean() const {
    return ((older_sums_.empty() ? 0 : older_sums_.back()) + newer_sum_) /
           static_cast<double>(count_);
  }

  void extend() {
    newer_sum_ += reading_or_zero(end_);
    count_ += std::isfinite(series_.value(end_++)) ? 1 : 0;
  }

  void drop_first() {
    if (older_sums_.empty()) {
      double sum = 0;
      for (std::size_t i = end_; i-- > begin_;) older_sums_.push_back(sum += reading_or_zero(i));
      newer_sum_ = 0;
    }
    older_sums_.pop_back();
    count_ -= std::isfinite(series_.value(begin_++)) ? 1 : 0;
  }

 private:
  double reading_or_zero(std::size_t index) const {
    const double value = series_.value(index);
    return std::isfinite(value) ? value : 0;
  }

  const Series& series_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t count_ = 0;
  std::vector<double> older_sums_;  // From each of the older points, newest first, to their end.
  double newer_sum_ = 0;
};

}  // namespace

SeriesSampler::SeriesSampler(const Series& sampled, const Series& base)
    : sampled_(&sampled),
      base_(&base),
      shares_records_(sampled.shares_records_with(base)),
      gap_s_(shortest_gap(sampled)) {}

double SeriesSampler::nearest(std::size_t index) {
  const Series& sampled = *sampled_;
  const double time = base_->time(index);
  while (next_ < sampled.size() && sampled.time(next_) < time) ++next_;
  if (next_ == sampled.size()) return std::nan("");
  // Several records may have one time, and a signal may share the very record with a field.
  while (next_ + 1 < sampled.size() && sampled.time(next_ + 1) == time &&
         sampled.file() == base_->file() &&
         sampled.point(next_).offset < base_->point(index).offset)
    ++next_;
  const double after = sampled.time(next_);
  if (after == time) return sampled.value(next_);
  if (next_ == 0) return std::nan("");
  const double before = sampled.time(next_ - 1);
  if (after - before > gap_s_) return std::nan("");
  return sampled.value(after - time < time - before ? next_ : next_ - 1);
}

std::vector<double> derivative_of(const Series& series) {
  const double gap_s = shortest_gap(series);
  std::vector<double> slopes(series.size(), std::nan(""));
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (!std::isfinite(series.value(i))) continue;
    const auto is_joined = [&](std::size_t other) {
      return std::isfinite(series.value(other)) &&
             std::abs(series.time(other) - series.time(i)) <= gap_s;
    };
    const std::size_t from = i > 0 && is_joined(i - 1) ? i - 1 : i;
    const std::size_t to = i + 1 < series.size() && is_joined(i + 1) ? i + 1 : i;
    const double seconds = series.time(to) - series.time(from);
    if (seconds > 0) slopes[i] = (series.value(to) - series.value(from)) / seconds;
  }
  return slopes;
}

std::vector<double> moving_mean_of(const Series& series, double window_s) {
  // Without this slack, rounding would decide whether a record on the window's edge is inside it.
  constexpr double slack_s = 1e-7;
  const double reach_s = window_s / 2 + slack_s;
  const double gap_s = shortest_gap(series);
  const auto follows_gap = [&](std::size_t index) {
    return index > 0 && series.time(index) - series.time(index - 1) > gap_s;
  };
  std::vector<double> means(series.size(), std::nan(""));
  SlidingMean window(series);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const double time = series.time(i);
    while (window.begin() < i && (follows_gap(i) || series.time(window.begin()) < time - reach_s))
      window.drop_first();
    if (window.end() == i) window.extend();
    while (window.end() < series.size() && series.time(window.end()) <= time + reach_s &&
           !follows_gap(window.end()))
      window.extend();
    if (std::isfinite(series.value(i))) means[i] = window.mean();
  }
  return means;
}

}  // namespace mavloom::reports
