#include "analysis/response/samples.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>

#include "analysis/math/series.hpp"

namespace mavloom::analysis::response {
namespace {

constexpr double max_gyro_deg_s = 4000;

// A rate is judged over this many intervals, so that jitter averages out.
constexpr std::size_t block_intervals = 16;
// A block that is slower than another by more than this factor was logged at another rate.
constexpr double same_rate_ratio = 1.5;

struct SampleBlock {
  std::span<const double> times;
  double interval = 0;  // The longest interval is left out of it, since that may be a gap.
};

std::span<const double> times_within(const Samples& samples, Span span) {
  const auto first = std::ranges::lower_bound(samples.times, span.begin);
  return {first, std::upper_bound(first, samples.times.end(), span.end)};
}

std::vector<SampleBlock> blocks_within(const Samples& samples, std::span<const Span> spans) {
  std::vector<SampleBlock> blocks;
  for (const Span& span : spans) {
    for (auto rest = times_within(samples, span); rest.size() > 2;) {
      const auto times = rest.first(std::min(rest.size(), block_intervals + 1));
      double longest = 0;
      for (std::size_t i = 1; i < times.size(); ++i)
        longest = std::max(longest, times[i] - times[i - 1]);
      const double others = times.back() - times.front() - longest;
      blocks.push_back({times, others / static_cast<double>(times.size() - 2)});
      rest = rest.subspan(times.size() - 1);
    }
  }
  return blocks;
}

bool is_table_of(const log::CompactTable& table, const FieldName& name,
                 const log::BootSession& boot) {
  return table.type->name == name.message && table.source == boot.source &&
         table.instance == name.instance.value_or(0);
}

}  // namespace

double Samples::at(double time) const {
  const std::size_t next = std::ranges::lower_bound(times, time) - times.begin();
  if (next == 0) return values.front();
  if (next == times.size()) return values.back();
  return std::lerp(values[next - 1], values[next],
                   (time - times[next - 1]) / (times[next] - times[next - 1]));
}

Samples read_samples(const ResponseRecords& records, const FieldName& name, double scale) {
  Samples samples;
  for (const log::CompactTable& table : records.tables) {
    const log::CompactColumn* column =
        is_table_of(table, name, *records.boot) ? table.column(name.field) : nullptr;
    if (column == nullptr) continue;
    log::RowTimes times(*records.boot, table);
    for (std::size_t row = times.first_row(); row < times.end_row(); ++row) {
      const log::RecordTime time = times.at(row);
      const double value = (*column)[row] * scale;
      if (time.basis != log::RecordTime::Basis::stamp || !(std::abs(value) <= max_gyro_deg_s))
        continue;
      // One time that is ahead of the rest would otherwise hide the samples that follow it.
      const std::size_t count = samples.times.size();
      if (count > 1 && time.seconds < samples.times.back() &&
          time.seconds > samples.times[count - 2]) {
        samples.times.pop_back();
        samples.values.pop_back();
      }
      if (!samples.times.empty() && time.seconds <= samples.times.back()) continue;
      samples.times.push_back(time.seconds);
      samples.values.push_back(value);
    }
  }
  return samples;
}

Samples low_passed(Samples samples, double cutoff_hz) {
  // The filter runs at the loop's rate, so a slower log is filled in with straight lines.
  constexpr double usual_loop_s = 1.0 / 400;
  constexpr double max_steps = 16;
  if (cutoff_hz == 0 || samples.values.empty()) return samples;
  const double lag_s = 1 / (2 * std::numbers::pi * cutoff_hz);
  double last_input = samples.values.front();
  for (std::size_t i = 1; i < samples.values.size(); ++i) {
    const double interval_s = samples.times[i] - samples.times[i - 1];
    const double steps = std::clamp(std::round(interval_s / usual_loop_s), 1.0, max_steps);
    const double share = interval_s / (interval_s + steps * lag_s);
    double output = samples.values[i - 1];
    for (int step = 1; step <= steps; ++step)
      output += share * (std::lerp(last_input, samples.values[i], step / steps) - output);
    last_input = std::exchange(samples.values[i], output);
  }
  return samples;
}

std::optional<double> fastest_interval(const Samples& samples, std::span<const Span> spans) {
  constexpr double min_kept_up_s = 3;
  constexpr double lost_sample_ratio = 1.9;
  std::vector<SampleBlock> blocks = blocks_within(samples, spans);
  if (blocks.empty()) return std::nullopt;
  std::ranges::stable_sort(blocks, {}, &SampleBlock::interval);
  double rough = 0;
  double kept_up_s = 0;
  for (auto block = blocks.begin(); block != blocks.end() && kept_up_s < min_kept_up_s; ++block) {
    rough = block->interval;
    kept_up_s += rough * static_cast<double>(block->times.size() - 1);
  }

  double sum = 0;
  double count = 0;
  for (const SampleBlock& block : blocks) {
    if (block.interval > rough * same_rate_ratio) break;
    for (std::size_t i = 1; i < block.times.size(); ++i) {
      const double interval = block.times[i] - block.times[i - 1];
      if (interval > block.interval * lost_sample_ratio) continue;
      sum += interval;
      ++count;
    }
  }
  // Samples that come in bursts have only their short intervals counted above.
  return std::max(sum / count, rough);
}

std::vector<Span> densely_sampled(const Samples& samples, Span span, double interval_s) {
  constexpr double max_gap_intervals = 3.5;
  const double max_gap_s = max_gap_intervals * interval_s;
  const double max_block_s = block_intervals * same_rate_ratio * interval_s + max_gap_s;
  const std::span<const double> times = times_within(samples, span);
  std::vector<Span> dense;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const bool is_slow =
        i >= block_intervals && times[i] - times[i - block_intervals] > max_block_s;
    if (!is_slow && times[i] - times[i - 1] <= max_gap_s)
      append_merged(dense, {times[i - 1], times[i]});
  }
  return dense;
}

}  // namespace mavloom::analysis::response
