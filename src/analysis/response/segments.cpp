#include "analysis/response/segments.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "analysis/response/usable_time.hpp"

namespace mavloom::analysis::response {
namespace {

constexpr double window_s = 1;

// About a second of an unbroken run. Its steps count from the run's beginning.
struct MovingWindow {
  double run_begin = 0;
  std::size_t first_step = 0;
  double movement_deg_s = 0;
};

std::size_t steps_in(double seconds, double step_s) {
  return static_cast<std::size_t>(std::lround(seconds / step_s));
}

double movement_in(const Samples& target, Span span) {
  const auto first = std::ranges::lower_bound(target.times, span.begin) - target.times.begin();
  const auto end = std::ranges::upper_bound(target.times, span.end) - target.times.begin();
  if (first == end) return 0;
  const auto [low, high] =
      std::minmax_element(target.values.begin() + first, target.values.begin() + end);
  return *high - *low;
}

// Where a step holds several samples it takes their mean, so that vibration does not alias.
std::vector<double> resampled(const Samples& samples, double own_interval_s, double begin,
                              std::size_t count, double step_s) {
  constexpr std::size_t max_parts = 32;
  const std::size_t parts = std::clamp<std::size_t>(steps_in(step_s, own_interval_s), 1, max_parts);
  const double part_s = step_s / static_cast<double>(parts);
  const double first = begin - (step_s - part_s) / 2;
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count * parts; ++i) {
    values[i / parts] +=
        samples.at(first + static_cast<double>(i) * part_s) / static_cast<double>(parts);
  }
  return values;
}

void keep_most_moving(std::vector<MovingWindow>& windows) {
  constexpr auto max_windows = static_cast<std::size_t>(max_used_s / window_s);
  if (windows.size() <= max_windows) return;
  std::ranges::stable_sort(windows, std::greater(), &MovingWindow::movement_deg_s);
  windows.resize(max_windows);
  std::ranges::sort(windows, {}, [](const MovingWindow& each) {
    return std::pair(each.run_begin, each.first_step);
  });
}

}  // namespace

double LoopSamples::interval_s() const { return std::max(target_interval_s, measured_interval_s); }

Grid grid_for(double interval_s, double horizon_s) {
  constexpr double max_lags = 600;
  constexpr double noise_memory_s = 0.08;
  constexpr std::size_t min_noise_lags = 6;
  const double step_s = interval_s * std::ceil(horizon_s / max_lags / interval_s);
  return {step_s, steps_in(horizon_s, step_s),
          std::max(steps_in(noise_memory_s, step_s), min_noise_lags)};
}

Segments moving_segments(const LoopSamples& samples, std::span<const Span> spans, Grid grid) {
  // The answer to a movement goes on into the next window.
  constexpr double lead_s = 0.5;
  const std::size_t window_steps = steps_in(window_s, grid.step_s);
  const auto time_of = [&](const MovingWindow& window, std::size_t later_steps) {
    return window.run_begin + static_cast<double>(window.first_step + later_steps) * grid.step_s;
  };

  Segments found{.grid = grid};
  std::vector<MovingWindow> windows;
  for (const Span& span : spans) {
    for (const Span& run :
         overlap_of(densely_sampled(samples.target, span, samples.interval_s()),
                    densely_sampled(samples.measured, span, samples.interval_s()))) {
      for (MovingWindow window{run.begin, grid.history()};
           time_of(window, window_steps - 1) <= run.end; window.first_step += window_steps) {
        found.unbroken_s += window_s;
        window.movement_deg_s = movement_in(
            samples.target, {time_of(window, 0) - lead_s, time_of(window, window_steps)});
        if (window.movement_deg_s >= min_movement_deg_s) windows.push_back(window);
      }
    }
  }
  keep_most_moving(windows);
  found.moving_s = static_cast<double>(windows.size()) * window_s;

  const std::size_t folds = std::min(max_folds, windows.size());
  const auto fold_of = [&](std::size_t index) { return index * folds / windows.size(); };
  const auto goes_on = [&](std::size_t index) {
    const MovingWindow& last = windows[index - 1];
    return fold_of(index) == fold_of(index - 1) && windows[index].run_begin == last.run_begin &&
           windows[index].first_step == last.first_step + window_steps;
  };
  for (std::size_t first = 0, end = 1; first < windows.size(); first = end++) {
    while (end < windows.size() && goes_on(end)) ++end;
    const Span span{time_of(windows[first], 0), time_of(windows[end - 1], window_steps)};
    const double begin = span.begin - static_cast<double>(grid.history()) * grid.step_s;
    const std::size_t count = grid.history() + (end - first) * window_steps;
    found.moving.push_back(
        {resampled(samples.target, samples.target_interval_s, begin, count, grid.step_s),
         resampled(samples.measured, samples.measured_interval_s, begin, count, grid.step_s), span,
         fold_of(first)});
  }
  return found;
}

}  // namespace mavloom::analysis::response
