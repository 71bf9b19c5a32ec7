#include "analysis/response/step_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include "analysis/math/series.hpp"
#include "analysis/response/least_squares.hpp"

namespace mavloom::analysis::response {
namespace {

// The noise and the response are fitted in turn. A further round changes little.
constexpr int fitting_rounds = 3;

// The unknowns are the step response's slopes, each of which lasts for one lag or several.
struct Slopes {
  std::vector<std::size_t> unknown_of_lag;
  std::vector<double> widths;  // In lags.
};

// A response changes ever more slowly, so each slope lasts for a share of the time before it.
Slopes slopes_over(std::size_t lags) {
  constexpr double width_per_lag = 0.04;
  Slopes slopes;
  while (slopes.unknown_of_lag.size() < lags) {
    const std::size_t done = slopes.unknown_of_lag.size();
    const auto wanted = std::lround(static_cast<double>(done) * width_per_lag);
    const auto width = std::clamp<std::size_t>(wanted, 1, lags - done);
    slopes.unknown_of_lag.insert(slopes.unknown_of_lag.end(), width, slopes.widths.size());
    slopes.widths.push_back(static_cast<double>(width));
  }
  return slopes;
}

// The signal through a filter, from the first sample for which all taps have one.
std::vector<double> convolved(std::span<const double> signal, std::vector<double> taps) {
  std::ranges::reverse(taps);
  std::vector<double> out(signal.size() + 1 - taps.size());
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = dot(&signal[i], taps.data(), taps.size());
  return out;
}

std::vector<double> residual_of(const Segment& segment, std::span<const double> explained) {
  std::vector<double> residual(explained.size());
  std::ranges::transform(std::span(segment.measured).last(explained.size()), explained,
                         residual.begin(), std::minus());
  return residual;
}

// The taps of the filter that leaves of the residuals only what their past does not predict.
std::vector<double> whitening_taps(const std::vector<std::vector<double>>& residuals,
                                   std::size_t noise_lags) {
  // No gyro is quieter than this. It keeps a simulated one's rounding from being amplified.
  constexpr double min_noise_deg_s = 0.01;
  std::vector<std::size_t> each_its_own(noise_lags);
  std::iota(each_its_own.begin(), each_its_own.end(), 0);
  NormalEquations equations(noise_lags);
  for (const std::span<const double> residual : residuals)
    equations.add_piece(residual.first(residual.size() - 1), residual.subspan(noise_lags),
                        each_its_own);
  for (std::size_t i = 0; i < noise_lags; ++i)
    equations.gram.row(i)[i] += equations.count * min_noise_deg_s * min_noise_deg_s;

  std::vector<double> taps = {1};
  if (const auto factors = Cholesky::of(equations.gram)) {
    for (const double weight : factors->solve(equations.right)) taps.push_back(-weight);
  }
  taps.resize(noise_lags + 1);
  return taps;
}

// The cost of each change of slope, from rest before the step to rest at the horizon. Changes
// cost ever more from about `calming_lags` on.
SymmetricMatrix roughness(const Slopes& slopes, double calming_lags) {
  constexpr double calming_power = 5;
  const std::size_t count = slopes.widths.size();
  SymmetricMatrix cost(count);
  double lag = 0;
  for (std::size_t i = 0; i <= count; ++i) {
    const double width = slopes.widths[std::min(i, count - 1)];
    const double weight = std::pow(1 + lag / calming_lags, calming_power) / width;
    if (i < count) cost.row(i)[i] += weight;
    if (i > 0) cost.row(i - 1)[i - 1] += weight;
    if (i > 0 && i < count) cost.row(i)[i - 1] -= weight;
    lag += width;
  }
  return cost;
}

struct SmoothFit {
  SymmetricMatrix penalty;
  Cholesky factors;
  std::vector<double> slopes;
  double noise_variance = 0;
};

// Tries a range of smoothings, and takes the one under which the flight is most likely.
std::optional<SmoothFit> likeliest_fit(const NormalEquations& equations, const Slopes& slopes,
                                       double step_s) {
  constexpr std::array calming_times_s = {0.05, 0.25};
  constexpr int min_power = -8;
  constexpr int max_power = 3;
  constexpr double min_unexplained_share = 1e-9;  // Less than this is lost in rounding.
  const std::size_t count = slopes.widths.size();
  std::optional<SmoothFit> best;
  double best_cost = forever;
  for (const double calming_s : calming_times_s) {
    const SymmetricMatrix shape = roughness(slopes, calming_s / step_s);
    const auto shape_factors = Cholesky::of(shape);
    for (int power = min_power; shape_factors && power <= max_power; ++power) {
      const double strength = equations.gram.row(0)[0] * std::pow(10.0, power);
      SymmetricMatrix penalty(count);
      penalty.add(shape, strength);
      SymmetricMatrix both = penalty;
      both.add(equations.gram, 1);
      auto factors = Cholesky::of(std::move(both));
      if (!factors) continue;
      std::vector<double> solution = factors->solve(equations.right);
      const double unexplained =
          std::max(equations.output_energy - dot(solution.data(), equations.right.data(), count),
                   equations.output_energy * min_unexplained_share);
      const double cost = equations.count * std::log(unexplained) + factors->log_determinant() -
                          shape_factors->log_determinant() -
                          static_cast<double>(count) * std::log(strength);
      if (!(std::isfinite(cost) && cost < best_cost)) continue;
      best_cost = cost;
      best = {std::move(penalty), std::move(*factors), std::move(solution),
              unexplained / equations.count};
    }
  }
  return best;
}

std::vector<double> step_of(const std::vector<double>& solution, const Slopes& slopes) {
  std::vector<double> step(solution.size());
  std::ranges::transform(solution, slopes.widths, step.begin(), std::multiplies());
  std::partial_sum(step.begin(), step.end(), step.begin());
  return step;
}

// The jackknife's variance of each point: how much it moves when one fold is left out.
std::optional<std::vector<double>> variance_between(std::span<const NormalEquations> folds,
                                                    const NormalEquations& all,
                                                    const SmoothFit& fit, const Slopes& slopes) {
  const std::vector<double> whole = step_of(fit.slopes, slopes);
  const auto count = static_cast<double>(folds.size());
  std::vector<double> variance(whole.size());
  for (const NormalEquations& fold : folds) {
    NormalEquations others = all;
    others.add(fold, -1);
    others.gram.add(fit.penalty, 1);
    const auto factors = Cholesky::of(std::move(others.gram));
    if (!factors) return std::nullopt;
    const std::vector<double> step = step_of(factors->solve(others.right), slopes);
    for (std::size_t i = 0; i < step.size(); ++i)
      variance[i] += std::pow(step[i] - whole[i], 2) * (count - 1) / count;
  }
  return variance;
}

std::vector<ResponsePoint> curve_of(const SmoothFit& fit, const Slopes& slopes,
                                    std::span<const double> between_folds, double step_s) {
  // This is Student's 95% factor for the eight folds of most flights.
  constexpr double band_factor = 2.4;
  const std::vector<double> step = step_of(fit.slopes, slopes);
  std::vector<ResponsePoint> curve(1);
  std::vector<double> summed(step.size());
  // A step of the samples stands for one that came, on average, half a sample before it showed.
  double time = -step_s / 2;
  for (std::size_t i = 0; i < step.size(); ++i) {
    summed[i] = slopes.widths[i];
    time += slopes.widths[i] * step_s;
    const double from_noise = fit.noise_variance * fit.factors.inverse_form(summed);
    const double half_band = band_factor * std::sqrt(std::max(from_noise, between_folds[i]));
    curve.push_back({time, step[i], step[i] - half_band, step[i] + half_band});
  }
  return curve;
}

}  // namespace

std::optional<StepFit> fit_step(const Segments& segments) {
  const Grid& grid = segments.grid;
  const Slopes slopes = slopes_over(grid.lags);
  const NormalEquations empty(slopes.widths.size());
  StepFit result;
  // The first guess is that the rate follows its target exactly.
  for (const Segment& segment : segments.moving)
    result.residuals.push_back(residual_of(segment, std::span(segment.target).subspan(grid.lags)));

  std::vector<NormalEquations> folds;
  NormalEquations all = empty;
  std::optional<SmoothFit> fit;
  for (int round = 0; round < fitting_rounds; ++round) {
    const std::vector<double> whitening = whitening_taps(result.residuals, grid.noise_lags);
    folds.assign(segments.folds(), empty);
    for (const Segment& segment : segments.moving) {
      folds[segment.fold].add_piece(
          convolved(segment.target, whitening),
          convolved(std::span(segment.measured).subspan(grid.lags), whitening),
          slopes.unknown_of_lag);
    }
    all = empty;
    for (const NormalEquations& fold : folds) all.add(fold, 1);
    fit = likeliest_fit(all, slopes, grid.step_s);
    if (!fit) return std::nullopt;

    std::vector<double> impulse;
    impulse.reserve(grid.lags);
    for (const std::size_t unknown : slopes.unknown_of_lag) impulse.push_back(fit->slopes[unknown]);
    result.residuals.clear();
    for (const Segment& segment : segments.moving) {
      result.residuals.push_back(
          residual_of(segment, convolved(std::span(segment.target).subspan(1), impulse)));
    }
  }

  const auto between_folds = variance_between(folds, all, *fit, slopes);
  if (!between_folds) return std::nullopt;
  result.curve = curve_of(*fit, slopes, *between_folds, grid.step_s);
  return result;
}

}  // namespace mavloom::analysis::response
