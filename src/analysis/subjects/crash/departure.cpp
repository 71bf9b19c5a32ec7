#include "analysis/subjects/crash/departure.hpp"

#include <algorithm>

#include "analysis/subjects/attitude/attitude.hpp"
#include "analysis/subjects/crash/response.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// These lie around the onset. Yaw builds up more slowly than roll and pitch.
constexpr Span just_before{-0.5, -0.05};
constexpr Span first_push{0.12, 0.38};
constexpr Span first_yaw{0.25, 0.6};

Span around_onset(double onset, Span offsets) {
  return {onset + offsets.begin, onset + offsets.end};
}

double change_in(const Points& points, double onset, Span after) {
  return mean_in(points, around_onset(onset, after)) -
         mean_in(points, around_onset(onset, just_before));
}

// It goes back from the fastest turn before the upset to where that turn began.
std::optional<double> find_onset(const FlightSignals& flight, double upset_begin) {
  constexpr int steps = 125;
  constexpr double step_s = 0.02;
  constexpr double half_smoothing_s = 0.06;
  constexpr double min_peak_deg_s = 40;
  constexpr double share_of_peak = 0.15;
  constexpr double calm_deg_s = 25;
  constexpr double always_turning_deg_s = 45;
  const Points rates[] = {flight.logged(signals::roll_rate), flight.logged(signals::pitch_rate),
                          flight.logged(signals::yaw_rate)};
  const double earliest = upset_begin - steps * step_s;
  // It may have been in a steady turn.
  const double usual_yaw = std::clamp(mean_in(rates[2], {earliest - 1, earliest}),
                                      -2 * always_turning_deg_s, 2 * always_turning_deg_s);
  double peak = 0;
  for (int step = 0; step < steps; ++step) {
    const double time = upset_begin - step * step_s;
    const Span near{time - half_smoothing_s, time + half_smoothing_s};
    const double speed =
        std::hypot(mean_in(rates[0], near), mean_in(rates[1], near),
                   std::fmax(std::abs(mean_in(rates[2], near)) - std::abs(usual_yaw), 0));
    peak = std::fmax(peak, speed);
    if (peak > min_peak_deg_s &&
        speed < std::clamp(share_of_peak * peak, calm_deg_s, always_turning_deg_s))
      return time;
  }
  return std::nullopt;
}

// A blow must stand out from the vibration before it.
bool has_blow_at(const FlightSignals& flight, double onset) {
  constexpr double min_blow_m_s2 = 1.5 * gravity_m_s2;
  constexpr double blow_s = 0.04;
  for (const SignalDefinition* force : {&signals::sideways_force, &signals::lift}) {
    const Points points = flight.logged(*force);
    const Span before{onset - 1.2, onset - 0.2};
    const double usual = mean_in(points, before) + 2 * scatter_of(within(points, before));
    const Points near = within(points, {onset - 0.2, onset + 0.15});
    for (const double time : near.times()) {
      if (mean_in(near, {time, time + blow_s}) - usual > min_blow_m_s2) return true;
    }
  }
  return false;
}

bool is_throttle_cut(const FlightSignals& flight, double onset) {
  const Points throttles =
      within(flight.logged(signals::throttle), {onset, onset + first_push.end});
  // An autopilot that logs no throttle all flight is not the one that drives the motors.
  return highest_of(throttles) < idle_throttle_percent &&
         is_above_idle(median_of(
             within(flight.logged(signals::throttle), {flight.period.aloft().begin, onset})));
}

// A controller that fights a lost motor leans its target the other way, or leaves it.
bool follows_target(const FlightSignals& flight, const Departure& departure) {
  constexpr double min_lead_deg = 8;
  const Span start = around_onset(departure.onset, {-0.1, first_push.end / 2});
  // A target that had been leading for a second, to no effect, is not the one that it flies by.
  const Span earlier = around_onset(departure.onset, {-1.3, -0.8});
  const auto lead = [&](SignalKey target, SignalKey angle) {
    const auto lead_in = [&](Span span) {
      return mean_in(flight.logged(target), span) - mean_in(flight.logged(angle), span);
    };
    return lead_in(start) * (std::abs(lead_in(earlier)) > min_lead_deg ? 0 : 1);
  };
  const double along = lead(signals::target_roll, signals::roll) * departure.roll +
                       lead(signals::target_pitch, signals::pitch) * departure.pitch;
  return along / std::hypot(departure.roll, departure.pitch) > min_lead_deg;
}

Push push_of(const FlightSignals& flight, const Departure& departure, const Response& response) {
  constexpr double min_height_m = 1.2;
  constexpr double min_explained_share = 0.5;
  const double onset = departure.onset;
  if (onset >= flight.period.touchdown.value_or(forever) ||
      height::most_above_ground(flight, onset) < min_height_m)
    return Push::ground;
  if (has_blow_at(flight, onset)) return Push::collision;
  if (is_throttle_cut(flight, onset)) return Push::throttle_cut;
  const double share = response.share_explained(around_onset(onset, {-0.1, first_push.end - 0.1}),
                                                departure.roll, departure.pitch);
  return share > min_explained_share || follows_target(flight, departure) ? Push::commanded
                                                                          : Push::unbidden;
}

}  // namespace

std::optional<Departure> find_departure(const FlightSignals& flight, double upset_begin) {
  constexpr double min_change_deg_s = 30;
  const std::optional<double> onset = find_onset(flight, upset_begin);
  if (!onset) return std::nullopt;
  const Response response(flight, *onset + just_before.end);
  Departure departure{.onset = *onset,
                      .roll = change_in(flight.logged(signals::roll_rate), *onset, first_push),
                      .pitch = change_in(flight.logged(signals::pitch_rate), *onset, first_push),
                      .yaw = change_in(flight.logged(signals::yaw_rate), *onset, first_yaw),
                      .lost_lift = response.lost_lift(around_onset(*onset, {0, first_push.end}))};
  if (!(std::hypot(departure.roll, departure.pitch) > min_change_deg_s)) return std::nullopt;
  departure.push = push_of(flight, departure, response);
  for (const TimeSeries* series :
       flight.inputs({signals::roll_rate, signals::pitch_rate, signals::yaw_rate, signals::lift})) {
    const Points points = within(series->points, around_onset(*onset, first_push));
    if (points.empty()) continue;
    for (Evidence& each : series->source->quote(points.back()))
      departure.evidence.push_back(std::move(each));
  }
  return departure;
}

}  // namespace mavloom::analysis::subjects::crash
