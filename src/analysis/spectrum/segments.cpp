#include "analysis/spectrum/segments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <iterator>
#include <kissfft/kissfft.hh>
#include <map>
#include <numbers>
#include <tuple>

#include "analysis/input/imu/session_tables.hpp"

namespace mavloom::analysis::spectrum {
namespace {

constexpr std::size_t min_segment_samples = 64;
constexpr double max_segment_samples = 16'384;
// A coarser spectrum could not place a notch.
constexpr double max_resolution_hz = 16;
constexpr double min_used_share = 0.5;
// An autopilot's estimate of a sensor's rate wanders by less than this factor.
constexpr double max_rate_wander = 1.1;

// It gives the power density of real samples, without their mean, under a periodic Hann window.
class Periodogram {
 public:
  Periodogram(std::size_t length, double rate_hz)
      : transform_(length / 2, false), window_(length), windowed_(length), bins_(length / 2) {
    double sum_of_squares = 0;
    for (std::size_t i = 0; i < length; ++i) {
      const double sine =
          std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(length));
      window_[i] = sine * sine;
      sum_of_squares += window_[i] * window_[i];
    }
    scale_ = 2 / (rate_hz * sum_of_squares);
  }

  std::vector<float> of(std::span<const imu::Sample> samples, std::size_t axis) {
    double sum = 0;
    for (const imu::Sample& sample : samples) sum += sample[axis];
    const double mean = sum / static_cast<double>(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i)
      windowed_[i] = (samples[i][axis] - mean) * window_[i];
    transform_.transform_real(windowed_.data(), bins_.data());
    std::vector<float> density(bins_.size());
    // The first bin has no mirror image, and its imaginary part is the value at half the rate.
    density[0] = static_cast<float>(bins_[0].real() * bins_[0].real() * scale_ / 2);
    for (std::size_t bin = 1; bin < density.size(); ++bin)
      density[bin] = static_cast<float>(std::norm(bins_[bin]) * scale_);
    return density;
  }

 private:
  kissfft<double> transform_;
  std::vector<double> window_;
  std::vector<double> windowed_;
  std::vector<std::complex<double>> bins_;
  double scale_ = 0;
};

// The power of two nearest to a second, or a shorter one if most samples would go unused. It is
// 0 if even the shortest is too long.
std::size_t segment_length(const imu::Stream& stream) {
  const auto samples_in_runs_of = [&](std::size_t length) {
    std::size_t count = 0;
    for (const imu::Run& run : stream.runs)
      count += run.samples.size() >= length ? run.samples.size() : 0;
    return count;
  };
  const double rate_hz = stream.origin.rate_hz;
  std::size_t usable = 0;
  for (auto length = std::bit_floor(
           static_cast<std::size_t>(std::min(rate_hz * std::numbers::sqrt2, max_segment_samples)));
       length >= min_segment_samples && rate_hz / static_cast<double>(length) <= max_resolution_hz;
       length /= 2) {
    if (samples_in_runs_of(length) == 0) continue;
    usable = length;
    if (static_cast<double>(samples_in_runs_of(length)) >=
        min_used_share * static_cast<double>(samples_in_runs_of(0)))
      break;
  }
  return usable;
}

void note_drive(Segment& segment, const Drive& drive) {
  // A short segment may lie between two readings.
  constexpr double min_window_s = 0.5;
  const double margin_s = std::max(0.0, min_window_s - segment.span.length()) / 2;
  const Span around{segment.span.begin - margin_s, segment.span.end + margin_s};
  for (const Points& throttle : drive.throttles) {
    if (!is_known(segment.throttle)) segment.throttle = mean_in(throttle, around);
  }
  constexpr double max_throttle_percent = 200;
  if (std::abs(segment.throttle) > max_throttle_percent) segment.throttle = unknown_value;
  double sum = 0;
  int turning = 0;
  for (const Points& motor : drive.speeds.motors) {
    const Points speeds = within(motor, around);
    if (speeds.empty()) continue;
    sum += mean_in(speeds, around);
    ++turning;
    segment.slowest_hz = std::fmin(segment.slowest_hz, lowest_of(speeds));
    segment.fastest_hz = std::fmax(segment.fastest_hz, highest_of(speeds));
  }
  if (turning > 0) segment.motor_hz = sum / turning;
}

Channel make_channel(imu::Stream stream, const Drive& drive) {
  std::vector<double> rates;
  rates.reserve(stream.runs.size());
  for (const imu::Run& run : stream.runs) rates.push_back(run.rate_hz);
  if (!rates.empty()) stream.origin.rate_hz = imu::median(std::move(rates));
  Channel channel{stream.origin, 0, {}};
  const std::size_t length = segment_length(stream);
  if (length == 0) return channel;

  const double rate_hz = stream.origin.rate_hz;
  channel.resolution_hz = rate_hz / static_cast<double>(length);
  Periodogram periodogram(length, rate_hz);
  for (const imu::Run& run : stream.runs) {
    for (std::size_t first = 0; first + length <= run.samples.size(); first += length / 2) {
      const double begin = run.begin_s + static_cast<double>(first) / rate_hz;
      Segment segment{.span = {begin, begin + static_cast<double>(length) / rate_hz},
                      .record = {run.table->range(run.rows[first]), begin}};
      for (std::size_t axis = 0; axis < segment.density.size(); ++axis)
        segment.density[axis] = periodogram.of(std::span(run.samples).subspan(first, length), axis);
      note_drive(segment, drive);
      channel.segments.push_back(std::move(segment));
    }
  }
  std::ranges::stable_sort(channel.segments, {},
                           [](const Segment& each) { return each.span.begin; });
  return channel;
}

}  // namespace

double Selection::sampled_s() const {
  std::vector<Span> covered;
  for (const Segment* segment : segments) append_merged(covered, segment->span);
  return total_length(covered);
}

std::vector<Channel> make_channels(std::vector<imu::Stream> streams, const Drive& drive) {
  std::ranges::stable_sort(streams, {},
                           [](const imu::Stream& each) { return each.origin.rate_hz; });
  std::map<std::tuple<InertialSensor, int, FilterStage, std::string, imu::FoldGuard>,
           std::vector<imu::Stream>>
      by_origin;
  for (imu::Stream& stream : streams) {
    const imu::Origin& origin = stream.origin;
    std::vector<imu::Stream>& like =
        by_origin[{origin.sensor, origin.instance, origin.stage, origin.message, origin.guard}];
    if (like.empty() || origin.rate_hz > max_rate_wander * like.back().origin.rate_hz)
      like.push_back({origin, {}});
    std::ranges::move(stream.runs, std::back_inserter(like.back().runs));
  }
  std::vector<Channel> channels;
  for (auto& [origin, like] : by_origin) {
    for (imu::Stream& stream : like) channels.push_back(make_channel(std::move(stream), drive));
  }
  return channels;
}

std::vector<float> mean_density(std::span<const Segment* const> segments, std::size_t axis) {
  std::vector<double> sums(segments.front()->density[axis].size());
  for (const Segment* segment : segments) {
    const float* density = segment->density[axis].data();
    for (double& sum : sums) sum += *density++;
  }
  std::vector<float> means;
  means.reserve(sums.size());
  for (const double sum : sums)
    means.push_back(static_cast<float>(sum / static_cast<double>(segments.size())));
  return means;
}

}  // namespace mavloom::analysis::spectrum
