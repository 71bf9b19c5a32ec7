#include "mavloom/report/chart.hpp"

#include <algorithm>
#include <cmath>

#include "report/thinning.hpp"

namespace mavloom::reports {
namespace {

// A float has about seven digits, so its shortest form could round a larger whole number.
constexpr double max_written_as_float = 1e7;
// Ten digits keep a coordinate's centimetres, and drop the noise of a computed value.
constexpr double reading_digits = 10;
// 1e22 is the largest power of ten that a double holds exactly.
constexpr double max_reading_decimals = 22;

}  // namespace

void write_reading(base::JsonWriter& json, double value) {
  if (!std::isfinite(value)) {
    json.null();
  } else if (std::abs(value) < max_written_as_float && static_cast<float>(value) == value) {
    json.value(static_cast<float>(value));
  } else {
    const double decimals = reading_digits - 1 - std::floor(std::log10(std::abs(value)));
    const double scale = std::pow(10, std::clamp(decimals, 0.0, max_reading_decimals));
    json.value(std::round(value * scale) / scale);
  }
}

std::vector<std::size_t> pick_points(Curve curve, std::span<const ChartWindow> windows) {
  return pick_by_scan(CurveRecords{curve}, windows);
}

void write_points(base::JsonWriter& json, Curve curve, std::span<const std::size_t> picks) {
  const CurveRecords records{curve};
  write_picked_records(json, records, picks, shortest_gap(records));
}

void write_curve(base::JsonWriter& json, Curve curve, std::span<const ChartWindow> windows) {
  write_points(json.begin_object(), curve, pick_points(curve, windows));
  json.end_object();
}

}  // namespace mavloom::reports
