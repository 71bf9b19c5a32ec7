#include "analysis/spectrum/spectrogram.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "analysis/input/imu/session_tables.hpp"

namespace mavloom::analysis::spectrum {
namespace {

double place_of(const Segment& segment, SpectrogramBasis basis) {
  if (basis == SpectrogramBasis::throttle) return segment.throttle;
  if (basis == SpectrogramBasis::motor_speed) return segment.motor_hz;
  return std::midpoint(segment.span.begin, segment.span.end);
}

// Columns are wide enough that few stay empty. `places` are sorted.
double column_width(const std::vector<double>& places, SpectrogramBasis basis) {
  constexpr double min_width = 0.1;
  constexpr double max_columns_by_drive = 60;
  constexpr double min_columns_by_drive = 8;
  constexpr double segments_per_column = 3;
  const double range = places.back() - places.front();
  if (basis != SpectrogramBasis::time) {
    return std::max(min_width,
                    range / std::clamp(static_cast<double>(places.size()) / segments_per_column,
                                       min_columns_by_drive, max_columns_by_drive));
  }
  constexpr double spacing_jitter = 1.02;
  std::vector<double> spacings;
  for (std::size_t i = 1; i < places.size(); ++i) spacings.push_back(places[i] - places[i - 1]);
  const double spacing = spacings.empty() ? 1 : spacing_jitter * imu::median(std::move(spacings));
  return std::max({min_width, spacing, range / (Spectrogram::max_columns - 1)});
}

std::optional<double> mean_motor_hz(std::span<const Segment* const> segments) {
  double sum = 0;
  int count = 0;
  for (const Segment* segment : segments) {
    if (!is_known(segment->motor_hz)) continue;
    sum += segment->motor_hz;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

}  // namespace

Spectrogram make_spectrogram(const Selection& selection, const SpectrogramOptions& options) {
  const double resolution_hz = selection.resolution_hz();
  const auto bins =
      static_cast<std::size_t>(std::min(std::ceil(options.top_hz.value_or(forever) / resolution_hz),
                                        static_cast<double>(selection.bins())));
  const std::size_t bins_per_row = (bins + Spectrogram::max_rows - 1) / Spectrogram::max_rows;
  Spectrogram spectrogram{.first_row_hz = static_cast<double>(bins_per_row - 1) / 2 * resolution_hz,
                          .row_hz = static_cast<double>(bins_per_row) * resolution_hz};

  std::vector<double> places;
  for (const Segment* segment : selection.segments) {
    const double place = place_of(*segment, options.basis);
    if (std::isfinite(place)) places.push_back(place);
  }
  if (places.empty()) return spectrogram;
  std::ranges::sort(places);
  const double width = column_width(places, options.basis);
  std::map<double, std::vector<const Segment*>> by_column;
  for (const Segment* segment : selection.segments) {
    const double place = place_of(*segment, options.basis);
    if (std::isfinite(place))
      by_column[std::round((place - places.front()) / width)].push_back(segment);
  }

  for (const auto& [index, segments] : by_column) {
    const double middle = places.front() + index * width;
    Spectrogram::Column column{middle - width / 2,      middle + width / 2,       segments.size(),
                               mean_motor_hz(segments), segments.front()->record, {}};
    const std::vector<float> density = mean_density(segments, options.axis);
    for (std::size_t first = 0; first + bins_per_row <= bins; first += bins_per_row) {
      const auto row = std::span(density).subspan(first, bins_per_row);
      column.density.push_back(std::accumulate(row.begin(), row.end(), 0.0F) /
                               static_cast<float>(bins_per_row));
    }
    spectrogram.columns.push_back(std::move(column));
  }
  return spectrogram;
}

}  // namespace mavloom::analysis::spectrum
