#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mavloom/analysis/report.hpp"
#include "mavloom/base/json_writer.hpp"

// Thins a long series to as many points as a chart can draw. Points are chosen and never averaged,
// so a lone spike stays, and each point that is drawn still leads to its record.

namespace mavloom::reports {

/// Points in time order.
using Curve = std::span<const analysis::Point>;

/// A span of time cut into equal buckets, usually one for each pixel of a chart's width.
struct ChartWindow {
  analysis::Span span;
  std::size_t buckets = 1;

  double bucket_begin(std::size_t bucket) const {
    return span.begin + span.length() * static_cast<double>(bucket) / static_cast<double>(buckets);
  }
};

/// The indices, rising, of the points to draw. Each window keeps its first and last point and the
/// nearest one outside on either side. Each bucket keeps its lowest and highest point, its first
/// without a reading, and both ends of its longest gap. The cost is linear in the windows' points.
std::vector<std::size_t> pick_points(Curve curve, std::span<const ChartWindow> windows);

/// Writes a value without the digits that are only noise, or null if it is no reading.
void write_reading(base::JsonWriter& json, double value);

/// Writes the points at `picks`, which must rise, as members of an object that the caller has
/// begun: the arrays "times", "values", "offsets", "lengths" and "skips", and the size of the whole
/// curve as "count". A null value breaks the line: the point has no reading, or a gap follows it. A
/// skip is the number of points that were left out between this one and the next.
void write_points(base::JsonWriter& json, Curve curve, std::span<const std::size_t> picks);

/// Writes the points that `pick_points` gives, as an object of those members.
void write_curve(base::JsonWriter& json, Curve curve, std::span<const ChartWindow> windows);

}  // namespace mavloom::reports
