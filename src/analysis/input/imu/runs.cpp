#include "analysis/input/imu/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace mavloom::analysis::imu {
namespace {

// This is longer than any bunch in which a FIFO is emptied.
constexpr std::size_t bunch_rows = 16;
// A straight line stands in for this many lost samples in a row. More end the run.
constexpr double max_bridged_samples = 2;
// Losses above this share of the samples make images of a tone at other frequencies.
constexpr double max_lost_share = 0.05;

// The median time from one row to the next, measured across `step` rows.
double usual_interval(const std::vector<double>& stamps, std::size_t step) {
  step = std::min(step, stamps.size() - 1);
  std::vector<double> intervals;
  for (std::size_t i = step; i < stamps.size(); i += step)
    intervals.push_back((stamps[i] - stamps[i - step]) / static_cast<double>(step));
  return median(std::move(intervals));
}

std::vector<double> stamps_of(const SensorRows& sensor, std::string_view field) {
  const log::CompactColumn* column =
      sensor.usual(field) > 0 ? sensor.table->column(field) : nullptr;
  std::vector<double> stamps;
  stamps.reserve(sensor.rows.size());
  for (const Row& row : sensor.rows) {
    const double stamp = column != nullptr ? (*column)[row.index] / 1e6 : row.time;
    stamps.push_back(std::isfinite(stamp) ? stamp : 0);
  }
  return stamps;
}

class RunSplitter {
 public:
  RunSplitter(const SensorRows& sensor, const std::vector<double>& stamps, double interval_s)
      : sensor_(sensor), stamps_(stamps), interval_s_(interval_s) {}

  void add(std::size_t i, const Sample& sample) {
    const double lost = logged_.empty() ? forever : lost_before(i);
    if (lost > max_bridged_samples) {
      end_run();
      runs_.push_back({.begin_s = sensor_.rows[i].time, .table = sensor_.table});
    } else {
      bridge(static_cast<int>(lost), sample);
      bridged_ += lost;
    }
    Run& run = runs_.back();
    const auto place = static_cast<double>(run.samples.size());
    logged_.push_back({place, stamps_[i] - place * interval_s_});
    run.samples.push_back(sample);
    run.rows.push_back(sensor_.rows[i].index);
  }

  // The promptest stamp near each end of a run tells how far the true rate is from the assumed one.
  void end_run() {
    if (logged_.size() >= 2 * bunch_rows) {
      const Logged first = promptest(std::span(logged_).first(bunch_rows));
      const Logged last = promptest(std::span(logged_).last(bunch_rows));
      intervals_ += last.place - first.place;
      elapsed_s_ += (last.place - first.place) * interval_s_ + last.lateness_s - first.lateness_s;
    }
    logged_.clear();
  }

  double rate_hz() const { return elapsed_s_ > 0 ? intervals_ / elapsed_s_ : 1 / interval_s_; }
  bool lost_many() const { return bridged_ > max_lost_share * static_cast<double>(stamps_.size()); }
  std::vector<Run> take_runs() { return std::move(runs_); }

 private:
  struct Logged {
    double place = 0;
    double lateness_s = 0;  // Against an even clock.
  };

  static Logged promptest(std::span<const Logged> some) {
    return std::ranges::min(some, {}, &Logged::lateness_s);
  }

  // A late stamp is followed by prompt ones. After a loss, even the promptest stamps stay late.
  double lost_before(std::size_t i) const {
    constexpr double min_gap_intervals = 1.5;
    const double gap = (stamps_[i] - stamps_[i - 1]) / interval_s_;
    if (gap < -static_cast<double>(bunch_rows)) return forever;
    if (gap < min_gap_intervals) return 0;
    const std::size_t place = runs_.back().samples.size();
    double later = forever;
    for (std::size_t ahead = 0; ahead < bunch_rows && i + ahead < stamps_.size(); ++ahead)
      later =
          std::min(later, stamps_[i + ahead] - static_cast<double>(place + ahead) * interval_s_);
    const double earlier =
        promptest(std::span(logged_).last(std::min(logged_.size(), bunch_rows))).lateness_s;
    return std::max(0.0, std::round((later - earlier) / interval_s_));
  }

  void bridge(int lost, const Sample& next) {
    Run& run = runs_.back();
    for (int steps = lost + 1; steps > 1; --steps) {
      Sample sample = run.samples.back();
      for (std::size_t axis = 0; axis < sample.size(); ++axis)
        sample[axis] += (next[axis] - sample[axis]) / static_cast<float>(steps);
      run.samples.push_back(sample);
      run.rows.push_back(run.rows.back());
    }
  }

  const SensorRows& sensor_;
  const std::vector<double>& stamps_;
  double interval_s_;
  std::vector<Run> runs_;
  std::vector<Logged> logged_;  // The samples of the open run, without those that bridge a gap.
  double elapsed_s_ = 0;
  double intervals_ = 0;
  double bridged_ = 0;
};

}  // namespace

std::optional<Stream> read_timed_rows(const SensorRows& sensor, const SampleFields& fields,
                                      Origin origin) {
  std::array<const log::CompactColumn*, 3> columns{};
  for (std::size_t axis = 0; axis < columns.size(); ++axis)
    columns[axis] = sensor.table->column(fields.axes[axis]);
  if (std::ranges::count(columns, nullptr) > 0 || sensor.rows.size() < 2) return std::nullopt;

  const std::vector<double> stamps = stamps_of(sensor, fields.stamp);
  const double mean_interval_s = usual_interval(stamps, 2 * bunch_rows);
  if (!(mean_interval_s > 0)) return std::nullopt;
  origin.message = sensor.table->type->base_name();
  origin.rate_hz = 1 / mean_interval_s;
  if (origin.rate_hz < min_rate_hz) return Stream{std::move(origin), {}};

  // A logger that polls a faster topic leaves a mix of single and double intervals.
  const double interval_s = fields.is_bunched ? mean_interval_s : usual_interval(stamps, 1);
  const bool is_even = std::abs(interval_s / mean_interval_s - 1) <= max_lost_share;
  RunSplitter splitter(sensor, stamps, is_even ? interval_s : mean_interval_s);
  for (std::size_t i = 0; i < sensor.rows.size(); ++i) {
    Sample sample{};
    for (std::size_t axis = 0; axis < sample.size(); ++axis)
      sample[axis] = to_reading((*columns[axis])[sensor.rows[i].index] * fields.scale);
    is_measured(sample) ? splitter.add(i, sample) : splitter.end_run();
  }
  splitter.end_run();
  origin.rate_hz = splitter.rate_hz();
  if (!is_even || splitter.lost_many()) origin.guard = FoldGuard::none;
  Stream stream{std::move(origin), splitter.take_runs()};
  for (Run& run : stream.runs) run.rate_hz = stream.origin.rate_hz;
  return stream;
}

SampleArrays::SampleArrays(const log::CompactTable& table) {
  for (;;) {
    const auto column = [&](char axis) {
      return table.column(fmt::format("{}[{}]", axis, size()));
    };
    const std::array axes = {column('x'), column('y'), column('z')};
    if (std::ranges::count(axes, nullptr) > 0) return;
    columns_.push_back(axes);
  }
}

bool SampleArrays::append(std::uint32_t row, std::size_t count, double scale, Run& run) const {
  const std::size_t before = run.samples.size();
  for (const auto& [x, y, z] : std::span(columns_).first(count)) {
    run.samples.push_back({to_reading((*x)[row] * scale), to_reading((*y)[row] * scale),
                           to_reading((*z)[row] * scale)});
  }
  const bool is_sound = std::ranges::all_of(std::span(run.samples).last(count), is_measured);
  if (!is_sound) run.samples.resize(before);
  run.rows.resize(run.samples.size(), row);
  return is_sound;
}

}  // namespace mavloom::analysis::imu
