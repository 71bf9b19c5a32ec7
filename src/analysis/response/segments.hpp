#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/response/samples.hpp"
#include "mavloom/analysis/report.hpp"

namespace mavloom::analysis::response {

/// A target that ranges over less than this within a second or so does not count as moving.
inline constexpr double min_movement_deg_s = 15;
/// Past this much movement, only the seconds with the most are used.
inline constexpr double max_used_s = 120;
/// The band comes from fits that each leave out one of at most this many parts of the flight.
inline constexpr std::size_t max_folds = 8;

/// A loop's two signals, in deg/s.
struct LoopSamples {
  Samples target;
  Samples measured;
  double target_interval_s = 0;
  double measured_interval_s = 0;

  double interval_s() const;  ///< That of the slower signal.
};

/// The even steps on which a loop is fitted.
struct Grid {
  double step_s = 0;
  std::size_t lags = 0;        ///< The response is over after this many steps.
  std::size_t noise_lags = 0;  ///< The noise is predicted from this many steps before.

  /// So many steps must precede each one that is fitted.
  std::size_t history() const { return lags + noise_lags; }
};

Grid grid_for(double interval_s, double horizon_s);

/// An unbroken piece of the flight on the grid. It begins with `Grid::history` steps that only
/// precede `span`.
struct Segment {
  std::vector<double> target;
  std::vector<double> measured;
  Span span;
  std::size_t fold = 0;
};

struct Segments {
  Grid grid;
  std::vector<Segment> moving;  ///< In time order, so their folds never fall.
  double moving_s = 0;
  double unbroken_s = 0;  ///< The time that could have been used, had the target moved.

  std::size_t folds() const { return moving.back().fold + 1; }
};

/// Finds the unbroken pieces of `spans` in which the target moves.
Segments moving_segments(const LoopSamples& samples, std::span<const Span> spans, Grid grid);

}  // namespace mavloom::analysis::response
