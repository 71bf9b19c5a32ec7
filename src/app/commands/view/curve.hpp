#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/json_writer.hpp"

// Many points made few enough to draw, with no peak lost.

namespace mavloom::app::view {

using Point = analysis::Signal::Point;
using Curve = std::span<const Point>;  ///< In time order.

/// A stretch of time in equal parts: as a rule, the pixels of a chart.
struct Window {
  analysis::Span span;
  std::size_t buckets = 1;

  double bucket_begin(std::size_t bucket) const {
    return span.begin + span.length() * static_cast<double>(bucket) / static_cast<double>(buckets);
  }
};

/// The places in `curve` of each window's points, in order: the lowest and highest of each bucket,
/// both ends of its longest silence if that is a gap, and the nearest point outside on either side.
std::vector<std::size_t> pick_points(Curve curve, std::span<const Window> windows);

/// An object of the arrays "times", "values", "offsets" and "lengths". A null value breaks the
/// line: there is no reading, or a gap follows.
void write_curve(base::JsonWriter& json, Curve curve, std::span<const Window> windows);

double to_microseconds(double seconds);

}  // namespace mavloom::app::view
