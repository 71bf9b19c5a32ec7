#include "analysis/spectrum/peaks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace mavloom::analysis::spectrum {
namespace {

// Below these lie the vehicle's own manoeuvres, and what the window leaks of them.
constexpr double lowest_peak_hz = 3;
constexpr std::size_t lowest_peak_bin = 3;

// The noise beside a peak is looked for this far to each side.
constexpr double side_share = 0.5;
constexpr std::size_t min_side_bins = 12;

constexpr double min_prominence = 4;  // This is 6 dB.
// A peak reaches as far as it keeps this share of its height.
constexpr double edge_share = 0.1;
// Rounding and a sensor's distortion make peaks this much weaker than the strongest.
constexpr double min_amplitude_share = 0.01;
// These are about one step of a 16-bit sensor.
constexpr double min_gyro_amplitude_rad_s = 0.001;
constexpr double min_accel_amplitude_m_s2 = 0.005;
constexpr std::size_t max_peaks_per_axis = 12;

// The mean of `count` spectra of noise is a chi-squared variable. This gives its value at `z`
// standard deviations, by the approximation of Wilson and Hilferty.
double noise_level(double count, double z) {
  const double variance = 1 / (9 * count);
  return std::pow(1 - variance + z * std::sqrt(variance), 3);
}

// Noise rises this far above a low estimate of its floor in fewer than one bin in ten million.
double prominence_of_noise(double count) {
  constexpr double high_z = 5.3;
  constexpr double low_z = -1.3;
  return noise_level(count, high_z) / noise_level(count, low_z);
}

// The noise on one side of a bin is the lower quartile there. If something higher lies on that
// side, it is at least the valley between the two, so that ripples on a hump are no peaks.
double side_floor(std::span<const float> density, std::size_t top, std::ptrdiff_t step) {
  const auto reach =
      std::max(min_side_bins, static_cast<std::size_t>(side_share * static_cast<double>(top)));
  std::vector<float> side;
  float valley = density[top];
  bool meets_higher = false;
  for (auto bin = static_cast<std::ptrdiff_t>(top) + step;
       bin > 0 && bin < std::ssize(density) && side.size() < reach; bin += step) {
    const float value = density[static_cast<std::size_t>(bin)];
    meets_higher = meets_higher || value > density[top];
    if (!meets_higher) valley = std::min(valley, value);
    side.push_back(value);
  }
  const auto quartile = side.begin() + std::ssize(side) / 4;
  std::ranges::nth_element(side, quartile);
  return meets_higher ? std::max(valley, *quartile) : *quartile;
}

// One bump that outweighs all other segments is as noisy as a single spectrum.
double effective_count(const Selection& selection, std::size_t axis, std::size_t top) {
  constexpr double overlap_loss = 0.9;
  const double hz = static_cast<double>(top) * selection.resolution_hz();
  const double reach_hz = static_cast<double>(min_side_bins) * selection.resolution_hz();
  const Bins around(selection, std::max(hz - reach_hz, side_share * hz), hz + reach_hz);
  double sum = 0;
  double sum_of_squares = 0;
  for (const Segment* segment : selection.segments) {
    const double power = around.sum(*segment, axis);
    sum += power;
    sum_of_squares += power * power;
  }
  return std::max(1.0, overlap_loss * sum * sum / sum_of_squares);
}

// From the top, it goes down each flank, and stops where another peak begins to rise.
std::size_t edge_of(std::span<const float> density, std::size_t top, std::ptrdiff_t step,
                    double floor) {
  const double edge_level = floor + edge_share * (density[top] - floor);
  std::size_t lowest = top;
  for (auto next = static_cast<std::ptrdiff_t>(top) + step; next > 0 && next < std::ssize(density);
       next += step) {
    const auto bin = static_cast<std::size_t>(next);
    if (density[bin] > density[top] || density[bin] > min_prominence * density[lowest]) break;
    if (density[bin] < density[lowest]) lowest = bin;
    if (density[bin] < edge_level) break;
  }
  return lowest;
}

// Each segment counts by how much of the peak it holds.
void note_circumstances(Peak& peak, const Selection& selection) {
  const Bins band(selection, peak.low_hz, peak.high_hz);
  const auto weighted_mean = [&](double Segment::* reading) {
    double sum = 0;
    double weights = 0;
    for (const Segment* segment : selection.segments) {
      if (!is_known(segment->*reading)) continue;
      const double weight = band.sum(*segment, peak.axis);
      sum += weight * segment->*reading;
      weights += weight;
    }
    return weights > 0 ? sum / weights : unknown_value;
  };
  peak.throttle = weighted_mean(&Segment::throttle);
  peak.motor_hz = weighted_mean(&Segment::motor_hz);
  peak.record = std::ranges::max(selection.segments, {}, [&](const Segment* segment) {
                  return band.sum(*segment, peak.axis);
                })->record;
}

std::optional<Peak> peak_at(const Selection& selection, std::size_t axis,
                            std::span<const float> density, std::size_t top) {
  const double resolution_hz = selection.resolution_hz();
  const double floor = std::max({side_floor(density, top, -1), side_floor(density, top, 1),
                                 double{std::numeric_limits<float>::min()}});
  const double prominence = density[top] / floor;
  if (prominence < min_prominence ||
      prominence < prominence_of_noise(effective_count(selection, axis, top)))
    return std::nullopt;

  const std::size_t first = edge_of(density, top, -1, floor);
  const std::size_t last = edge_of(density, top, 1, floor);
  double power = 0;
  double moment = 0;
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double excess = std::max(density[bin] - floor, 0.0) * resolution_hz;
    power += excess;
    moment += excess * static_cast<double>(bin) * resolution_hz;
  }
  const imu::Origin& origin = selection.channel->origin;
  Peak peak;
  peak.sensor = origin.sensor;
  peak.instance = origin.instance;
  peak.stage = origin.stage;
  peak.axis = axis;
  peak.hz = moment / power;
  peak.low_hz = static_cast<double>(first) * resolution_hz;
  peak.high_hz = static_cast<double>(last) * resolution_hz;
  peak.amplitude = std::sqrt(2 * power);
  peak.prominence_db = 10 * std::log10(prominence);
  peak.top_density = density[top];
  peak.floor_density = floor;
  return peak;
}

}  // namespace

Bins::Bins(const Selection& selection, double low_hz, double high_hz) {
  const auto nearest = [&](double hz) {
    return static_cast<std::size_t>(std::clamp(std::round(hz / selection.resolution_hz()), 0.0,
                                               static_cast<double>(selection.bins() - 1)));
  };
  first = nearest(low_hz);
  last = std::max(first, nearest(high_hz));
}

double Bins::sum(const Segment& segment, std::size_t axis) const {
  double total = 0;
  for (std::size_t bin = first; bin <= last; ++bin) total += segment.density[axis][bin];
  return total;
}

std::size_t Bins::strongest(const Segment& segment, std::size_t axis) const {
  const float* density = segment.density[axis].data();
  return static_cast<std::size_t>(std::max_element(density + first, density + last + 1) - density);
}

std::vector<Peak> find_peaks(const Selection& selection, std::size_t axis,
                             std::span<const float> density) {
  std::vector<Peak> peaks;
  const auto lowest = std::max(
      lowest_peak_bin, static_cast<std::size_t>(lowest_peak_hz / selection.resolution_hz()));
  for (std::size_t bin = lowest; bin + 2 < density.size(); ++bin) {
    if (density[bin] <= density[bin - 1] || density[bin] < density[bin + 1]) continue;
    if (auto peak = peak_at(selection, axis, density, bin)) peaks.push_back(std::move(*peak));
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::amplitude);
  if (peaks.size() > max_peaks_per_axis) peaks.resize(max_peaks_per_axis);
  if (peaks.empty()) return peaks;

  const double least =
      std::max(min_amplitude_share * peaks.front().amplitude,
               peaks.front().sensor == InertialSensor::gyro ? min_gyro_amplitude_rad_s
                                                            : min_accel_amplitude_m_s2);
  std::erase_if(peaks, [&](const Peak& peak) { return peak.amplitude < least; });
  for (Peak& peak : peaks) note_circumstances(peak, selection);
  return peaks;
}

}  // namespace mavloom::analysis::spectrum
