#include "report/record_rate.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace mavloom::reports {
namespace {

// A pause is a gap if it lasts this many usual pauses, and is too long to be a radio's delay. One
// or two lost records are no gap: they lower the rate.
constexpr double usual_pauses_in_gap = 3.5;
constexpr double min_record_gap_s = 0.25;
// This many gaps may take any share of the time. More count as the pauses between bursts if they
// take most of it.
constexpr std::size_t max_outlying_pauses = 3;
// Records that come in a shorter time than this between two gaps are a burst.
constexpr double min_steady_run_s = 1;
// With so many records in a bucket, one more or less does not show, and they are simply counted.
constexpr std::size_t min_records_to_count = 50;
// So many records beyond a window tell the pauses that reach into it.
constexpr std::size_t records_beyond_window = 500;

// Returns the pause in which a moment most likely falls: the period of a steady type, or the time
// between the bursts of another. There must be two times at least.
double usual_pause_of(std::span<const double> times) {
  std::vector<double> pauses(times.size() - 1);
  for (std::size_t i = 0; i < pauses.size(); ++i) pauses[i] = times[i + 1] - times[i];
  std::ranges::sort(pauses);
  const auto weighted_median = [&](std::size_t count) {
    double time_left = std::reduce(pauses.begin(), pauses.begin() + count) / 2;
    std::size_t i = 0;
    while (i + 1 < count && (time_left -= pauses[i]) > 0) ++i;
    return pauses[i];
  };
  const std::size_t outlying = std::min(max_outlying_pauses, pauses.size() / 3);
  const double without_outliers = weighted_median(pauses.size() - outlying);
  double run_s = 0;
  std::size_t runs = 1;
  for (const double pause : pauses) {
    if (pause > std::max(min_record_gap_s, usual_pauses_in_gap * without_outliers)) {
      ++runs;
    } else {
      run_s += pause;
    }
  }
  const bool are_bursts = run_s < min_steady_run_s * static_cast<double>(runs);
  return are_bursts ? weighted_median(pauses.size()) : without_outliers;
}

// Returns the index of each record that begins a cycle: every record of a steady type, or the first
// of each burst. Faster records among slow ones are taken together for a usual pause.
std::vector<std::size_t> cycle_starts(std::span<const double> times, double usual_pause) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double pause = times[i] - times[i - 1];
    if (pause > 0 && (pause >= usual_pause / 2 || times[i] - times[starts.back()] >= usual_pause))
      starts.push_back(i);
  }
  return starts;
}

// Shares `count` records, which came evenly in `span`, among the buckets.
void spread_records(std::size_t count, analysis::Span span, const ChartWindow& window,
                    std::span<double> hertz) {
  const double bucket_s = window.span.length() / static_cast<double>(window.buckets);
  const double first = (span.begin - window.span.begin) / bucket_s;
  const auto records = static_cast<double>(count);
  if (first >= static_cast<double>(window.buckets)) return;
  if (span.length() == 0) {
    if (first >= 0) hertz[static_cast<std::size_t>(first)] += records / bucket_s;
    return;
  }
  for (auto i = static_cast<std::size_t>(std::max(first, 0.0));
       i < window.buckets && window.bucket_begin(i) < span.end; ++i) {
    const double shared_s = std::min(span.end, window.bucket_begin(i + 1)) -
                            std::max(span.begin, window.bucket_begin(i));
    hertz[i] += records / span.length() * std::max(shared_s, 0.0) / bucket_s;
  }
}

void add_rates_of_cycles(std::span<const double> times, const ChartWindow& window,
                         std::span<double> hertz) {
  const std::vector<std::size_t> starts =
      cycle_starts(times, times.size() > 1 ? usual_pause_of(times) : 0);
  const auto length_of = [&](std::size_t cycle) {
    return cycle + 1 < starts.size() ? times[starts[cycle + 1]] - times[starts[cycle]] : 0;
  };
  for (std::size_t cycle = 0; cycle < starts.size(); ++cycle) {
    const bool is_last = cycle + 1 == starts.size();
    const double before = cycle > 0 ? length_of(cycle - 1) : 0;
    const double after = length_of(cycle + 1);
    // A gap is judged by its neighbours, since a type's rate may change. The records before a gap
    // or the end are given the time of the cycle before them.
    const double beside = std::max(before, after);
    double length = length_of(cycle);
    if (is_last ||
        (beside > 0 && length > std::max(min_record_gap_s, usual_pauses_in_gap * beside)))
      length = before > 0 ? before : after;
    const std::size_t end = is_last ? times.size() : starts[cycle + 1];
    const double begin = times[starts[cycle]];
    spread_records(end - starts[cycle], {begin, std::max(begin + length, times[end - 1])}, window,
                   hertz);
  }
}

}  // namespace

RecordRate rate_of_records(std::span<const double> times, double log_length_s) {
  const double length_s = times.empty() ? 0 : times.back() - times.front();
  if (length_s == 0 || (length_s < min_steady_run_s && length_s < log_length_s / 2)) return {};
  const double usual_pause = usual_pause_of(times);
  const double longest_pause = std::max(min_record_gap_s, usual_pauses_in_gap * usual_pause);
  const std::vector<std::size_t> starts = cycle_starts(times, usual_pause);

  // Only whole cycles count: the last burst has no time of its own, and would raise the rate.
  std::size_t gaps = 0;
  std::size_t cycles = 0;
  std::size_t records = 0;
  double seconds = 0;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    if (times[starts[i]] - times[starts[i] - 1] > longest_pause) {
      ++gaps;
    } else {
      ++cycles;
      records += starts[i] - starts[i - 1];
      seconds += times[starts[i]] - times[starts[i - 1]];
    }
  }
  // Where gaps are about as common as other pauses, the type has no rate but its mean.
  if (cycles <= 2 * gaps)
    return {.hertz = static_cast<double>(times.size() - 1) / length_s, .is_uneven = true};
  // One cycle does not show that the next would be as long.
  const bool is_single_cycle = cycles == 1;
  const bool are_bursts = records >= 2 * cycles && usual_pause > min_record_gap_s;
  return {.hertz = static_cast<double>(records) / seconds,
          .gaps = gaps,
          .is_uneven = is_single_cycle || are_bursts};
}

void add_rates_over_time(std::span<const double> times, const ChartWindow& window,
                         std::span<double> hertz) {
  const auto first_from = [&](double time) -> std::size_t {
    return std::ranges::lower_bound(times, time) - times.begin();
  };
  const std::size_t begin = first_from(window.span.begin);
  const std::size_t end = first_from(window.span.end);
  if (end - begin >= min_records_to_count * window.buckets) {
    const double bucket_s = window.span.length() / static_cast<double>(window.buckets);
    for (std::size_t i = 0; i < window.buckets; ++i) {
      const std::size_t count =
          first_from(window.bucket_begin(i + 1)) - first_from(window.bucket_begin(i));
      hertz[i] += static_cast<double>(count) / bucket_s;
    }
  } else if (!times.empty()) {
    const std::size_t first = begin - std::min(begin, records_beyond_window);
    const std::size_t stop = std::min(times.size(), end + records_beyond_window);
    add_rates_of_cycles(times.subspan(first, stop - first), window, hertz);
  }
}

}  // namespace mavloom::reports
