#include "analysis/response/figures.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "analysis/math/series.hpp"

namespace mavloom::analysis::response {
namespace {

constexpr double risen_share = 0.9;
constexpr double settled_within = 0.1;

// The curve itself, or an edge of its band.
using CurveLine = double ResponsePoint::*;

double crossing_time(const ResponsePoint& before, const ResponsePoint& after, double level,
                     CurveLine line = &ResponsePoint::value) {
  return std::lerp(before.time, after.time, (level - before.*line) / (after.*line - before.*line));
}

std::optional<double> time_to_reach(std::span<const ResponsePoint> curve, double level,
                                    CurveLine line = &ResponsePoint::value) {
  for (std::size_t i = 1; i < curve.size(); ++i) {
    if (curve[i - 1].*line < level && curve[i].*line >= level)
      return crossing_time(curve[i - 1], curve[i], level, line);
  }
  return std::nullopt;
}

std::optional<double> time_to_settle(std::span<const ResponsePoint> curve) {
  // A curve that enters the corridor later than this share of its length may only be passing.
  constexpr double latest_share = 0.8;
  // The curve begins at 0, so some point is outside.
  std::size_t inside = curve.size();
  while (std::abs(curve[inside - 1].value - 1) <= settled_within) --inside;
  // A band that is wider than the corridor cannot show whether the response stays in it.
  const auto is_sharp = [](const ResponsePoint& point) {
    return point.high - point.value <= settled_within;
  };
  if (inside == curve.size() || !std::ranges::all_of(curve.subspan(inside), is_sharp))
    return std::nullopt;
  const ResponsePoint& outside = curve[inside - 1];
  const double time =
      crossing_time(outside, curve[inside], 1 + std::copysign(settled_within, outside.value - 1));
  return time <= latest_share * curve.back().time ? std::optional(time) : std::nullopt;
}

}  // namespace

void read_figures(StepResponse& response) {
  constexpr double min_shown_share = 0.5;
  constexpr double shown_rise_times = 4;
  constexpr double shown_settling_times = 1.5;
  std::vector<ResponsePoint>& curve = response.curve;
  response.rise_s = time_to_reach(curve, risen_share);
  const double shown_s = std::max({min_shown_share * curve.back().time,
                                   shown_rise_times * response.rise_s.value_or(forever),
                                   shown_settling_times * time_to_settle(curve).value_or(0)});
  const auto last = std::ranges::lower_bound(curve, shown_s, {}, &ResponsePoint::time);
  if (last != curve.end()) curve.erase(last + 1, curve.end());

  response.earliest_rise_s = time_to_reach(curve, risen_share, &ResponsePoint::high);
  response.latest_rise_s = time_to_reach(curve, risen_share, &ResponsePoint::low);
  const ResponsePoint highest = std::ranges::max(curve, {}, &ResponsePoint::value);
  response.peak = highest.value;
  response.peak_error = highest.high - highest.value;
  response.peak_s = highest.time;
  response.overshoot_percent = std::max(highest.value - 1, 0.0) * percent;
  response.settling_s = time_to_settle(curve);
}

double time_scale_of(const StepResponse& response) {
  if (response.rise_s) return *response.rise_s;
  return time_to_reach(response.curve, risen_share * response.peak).value_or(0);
}

double widest_half_band(const StepResponse& response) {
  const double until = std::max(response.peak_s, 2 * time_scale_of(response));
  double widest = 0;
  for (const ResponsePoint& point : response.curve) {
    if (point.time <= until) widest = std::max(widest, point.high - point.value);
  }
  return widest;
}

}  // namespace mavloom::analysis::response
