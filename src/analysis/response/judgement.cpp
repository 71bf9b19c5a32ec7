#include "analysis/response/judgement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/math/series.hpp"
#include "analysis/response/excitation.hpp"
#include "analysis/response/figures.hpp"
#include "analysis/response/step_fit.hpp"

namespace mavloom::analysis::response {
namespace {

// The least that a measure must reach for poor, fair and good trust. Below the first, no response
// is given. They were set on simulated loops whose response is known.
using TrustSteps = std::array<double, 3>;
constexpr TrustSteps steps_in_rise = {3, 5, 8};
constexpr TrustSteps explained_shares = {0.5, 0.75, 0.9};
// A loop's bandwidth is about 0.35 divided by its rise time.
constexpr TrustSteps excited_cycles_in_rise = {0.3, 0.45, 0.7};
constexpr TrustSteps moving_seconds = {min_moving_s, 8, 12};
// These are the most that half the band's width may be.
constexpr TrustSteps half_bands = {0.25, 0.15, 0.08};

struct Measure {
  std::string_view id;
  std::ptrdiff_t steps_reached = 0;
  ResponseObstacle obstacle;  // This is what holds it down.
  std::string text;
  std::string least_needed;  // This follows the text in a refusal.
};

std::ptrdiff_t steps_reached(const TrustSteps& steps, double value) {
  return std::ranges::count_if(steps, [&](double least) { return value >= least; });
}

// Each later measure means little if an earlier one fails.
std::vector<Measure> measures_of(const StepResponse& response, const Segments& segments) {
  using enum ResponseObstacle;
  constexpr double tenths = 10;
  const double scale_s = time_scale_of(response);
  const double samples = scale_s / segments.grid.step_s;
  const double half_band = widest_half_band(response);
  return {
      {"fit", steps_reached(explained_shares, response.fit), unexplained,
       fmt::format("The target explains {:.0f}% of the rate's variance.",
                   std::floor(response.fit * percent)),
       fmt::format("At least {:.0f}% is needed.", explained_shares.front() * percent)},
      {"band", std::ranges::count_if(half_bands, [&](double most) { return half_band <= most; }),
       no_movement,
       fmt::format("The rise and peak are uncertain by up to {:.2f} of the step.", half_band),
       fmt::format("The limit is {}.", half_bands.front())},
      {"sampling", steps_reached(steps_in_rise, samples), too_slow,
       fmt::format("At {:.0f} Hz, the rise spans {:.1f} samples.", 1 / segments.grid.step_s,
                   std::floor(samples * tenths) / tenths),
       fmt::format("At least {} are needed.", steps_in_rise.front())},
      {"excitation", steps_reached(excited_cycles_in_rise, response.excited_hz * scale_s),
       no_movement,
       fmt::format("The target stands above the noise up to {:.1f} Hz.", response.excited_hz),
       fmt::format("This loop needs at least {:.1f} Hz.",
                   excited_cycles_in_rise.front() / scale_s)},
      {"movement", steps_reached(moving_seconds, segments.moving_s), no_movement,
       fmt::format("It rests on {:.0f} s in which the target moved.", segments.moving_s), ""}};
}

// No working loop first turns far the wrong way, hardly answers, or answers threefold.
bool is_plausible(const StepResponse& response) {
  constexpr double lowest = -0.3;
  constexpr double min_peak = 0.2;
  constexpr double max_peak = 3;
  return response.peak >= min_peak && response.peak <= max_peak &&
         std::ranges::min(response.curve, {}, &ResponsePoint::value).value >= lowest;
}

tl::unexpected<Refusal> refuse(ResponseObstacle obstacle, std::string reason) {
  return tl::unexpected(Refusal{obstacle, std::move(reason)});
}

}  // namespace

std::string advice_against(ResponseObstacle obstacle, const LoopDefinition& loop) {
  switch (obstacle) {
    case ResponseObstacle::not_logged:
    case ResponseObstacle::too_slow:
      return std::string(loop.how_to_log);
    case ResponseObstacle::gaps:
      return "Log fewer other messages, or use a faster SD card.";
    default:
      return std::string(loop.how_to_fly);
  }
}

void add_check(StepResponse& response, TrustCheck check) {
  response.trust = std::min(response.trust, check.trust);
  response.checks.push_back(std::move(check));
}

tl::expected<StepResponse, Refusal> judge_response(const Segments& segments,
                                                   const LoopDefinition& loop) {
  constexpr double min_correlation = 0.2;
  constexpr double time_between_used_s = 1e-3;
  if (segments.moving.empty()) {
    return refuse(
        ResponseObstacle::no_movement,
        fmt::format("The target never moved by as much as {} deg/s.", min_movement_deg_s));
  }
  if (segments.moving_s < min_moving_s) {
    return refuse(
        ResponseObstacle::no_movement,
        fmt::format("The target moved by {} deg/s or more for only {:.0f} s, and {} s are "
                    "needed.",
                    min_movement_deg_s, segments.moving_s, min_moving_s));
  }
  std::optional<StepFit> fit;
  if (target_correlation(segments) >= min_correlation) fit = fit_step(segments);
  if (!fit) {
    return refuse(ResponseObstacle::unexplained,
                  "The rate did not follow its target. The target may only have answered gusts or "
                  "an oscillation.");
  }

  StepResponse response{.fit = explained_share(segments, *fit),
                        .excited_hz = excited_up_to_hz(segments, *fit),
                        .trust = Trust::good};
  response.curve = std::move(fit->curve);
  read_figures(response);
  for (const Segment& segment : segments.moving)
    append_merged(response.used, segment.span, time_between_used_s);
  for (Measure& measure : measures_of(response, segments)) {
    if (measure.steps_reached == 0)
      return refuse(measure.obstacle, measure.text + " " + measure.least_needed);
    const auto trust = static_cast<Trust>(measure.steps_reached - 1);
    if (trust < response.trust) response.advice = advice_against(measure.obstacle, loop);
    add_check(response, {std::string(measure.id), trust, std::move(measure.text)});
  }
  if (!is_plausible(response)) {
    return refuse(ResponseObstacle::unexplained,
                  "The best fit is not the response of a working loop.");
  }
  return response;
}

}  // namespace mavloom::analysis::response
