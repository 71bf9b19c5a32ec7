#include "analysis/response/excitation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <kissfft/kissfft.hh>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "analysis/response/least_squares.hpp"

namespace mavloom::analysis::response {
namespace {

double mean_value(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The sum of the products of two signals about their means.
double comoment(std::span<const double> first, std::span<const double> second) {
  return dot(first.data(), second.data(), first.size()) -
         static_cast<double>(first.size()) * mean_value(first) * mean_value(second);
}

// Welch's sums of power, from Hann windows that overlap by half.
class PowerSums {
 public:
  explicit PowerSums(std::size_t length)
      : transform_(length, false), in_(length), out_(length), sums_(length / 2 + 1) {}

  void add(std::span<const double> signal) {
    const std::size_t length = in_.size();
    for (std::size_t first = 0; first + length <= signal.size(); first += length / 2) {
      const std::span<const double> piece = signal.subspan(first, length);
      const double mean = mean_value(piece);
      for (std::size_t i = 0; i < length; ++i) {
        const double sine =
            std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(length));
        in_[i] = (piece[i] - mean) * sine * sine;
      }
      transform_.transform(in_.data(), out_.data());
      for (std::size_t bin = 0; bin < sums_.size(); ++bin) sums_[bin] += std::norm(out_[bin]);
    }
  }

  const std::vector<double>& sums() const { return sums_; }

 private:
  kissfft<double> transform_;
  std::vector<std::complex<double>> in_;
  std::vector<std::complex<double>> out_;
  std::vector<double> sums_;
};

}  // namespace

double target_correlation(const Segments& segments) {
  double both = 0;
  double of_target = 0;
  double of_rate = 0;
  for (const Segment& segment : segments.moving) {
    both += comoment(segment.target, segment.measured);
    of_target += comoment(segment.target, segment.target);
    of_rate += comoment(segment.measured, segment.measured);
  }
  return of_target > 0 && of_rate > 0 ? both / std::sqrt(of_target * of_rate) : 0;
}

double explained_share(const Segments& segments, const StepFit& fit) {
  double unexplained = 0;
  double whole = 0;
  for (std::size_t i = 0; i < segments.moving.size(); ++i) {
    const std::vector<double>& residual = fit.residuals[i];
    const auto measured = std::span(segments.moving[i].measured).last(residual.size());
    unexplained += comoment(residual, residual);
    whole += comoment(measured, measured);
  }
  return whole > 0 ? std::max(1 - unexplained / whole, 0.0) : 0;
}

double excited_up_to_hz(const Segments& segments, const StepFit& fit) {
  // A length that is a power of two keeps the transform fast. The shortest segment must hold it.
  constexpr double max_window_s = 2.6;
  auto length = static_cast<std::size_t>(max_window_s / segments.grid.step_s);
  for (const std::vector<double>& each : fit.residuals) length = std::min(length, each.size());
  length = std::bit_floor(length);
  PowerSums target(length);
  PowerSums noise(length);
  for (std::size_t i = 0; i < segments.moving.size(); ++i) {
    target.add(std::span(segments.moving[i].target).last(fit.residuals[i].size()));
    noise.add(fit.residuals[i]);
  }
  std::size_t bin = 1;
  while (bin < target.sums().size() && target.sums()[bin] > noise.sums()[bin]) ++bin;
  return (static_cast<double>(bin) - 0.5) / (static_cast<double>(length) * segments.grid.step_s);
}

}  // namespace mavloom::analysis::response
