#include "analysis/subjects/crash/crash.hpp"

#include <algorithm>

#include "analysis/subjects/crash/accident.hpp"
#include "analysis/subjects/ending/ending.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::crash {
namespace {

// An impact is a descent that was still fast with no room left to brake.
void add_impact_speed(FlightSignals& flight) {
  constexpr double braking_time_s = 0.6;
  constexpr double max_lookback_s = 3;
  constexpr double after_touchdown_s = 0.5;
  constexpr double max_plane_sink_m_s = 3.5;  // Undercarriages are built for 3 m/s.
  const double touchdown = flight.period.touchdown.value_or(forever);
  // Slow samples widen the time, so that it holds at least two of them.
  const Points before =
      within(flight.logged(signals::climb), {touchdown - max_lookback_s, touchdown});
  Span landing{touchdown - braking_time_s, touchdown + after_touchdown_s};
  if (before.size() >= 2) landing.begin = std::min(landing.begin, before.time(before.size() - 2));
  FlightSignal* speed = flight.derive(
      signals::impact_speed, flight.session.find(signals::climb), [&](const Reading& climb) {
        return landing.holds(climb.time) ? std::max(-climb.value, 0.0) : zero_if_known(climb.value);
      });
  if (speed == nullptr) return;
  speed->inputs = flight.inputs({signals::height});
  const Span watched = flight.period.watched;
  const bool was_seen_to_land =
      flight.period.touchdown && !has_dropout(flight.logged(signals::height), watched);
  if (!was_seen_to_land &&
      -lowest_of(within(flight.logged(signals::climb), watched)) > *rules::crash_impact.threshold)
    speed->cannot_clear =
        "it came down fast, and the heights do not show when it reached the ground";
  if (flight.session.has_wings() && flight.regimes.is_in(Regime::cruise, touchdown))
    speed->limit = max_plane_sink_m_s;
}

void add_disarm_height(FlightSignals& flight) {
  constexpr double last_moments_s = 1.5;
  constexpr double min_power_percent = 2 * idle_throttle_percent;
  const ArmedPeriod& period = flight.period;
  const double end = period.watched.end;
  const Points throttle = flight.logged(signals::throttle);
  const bool had_power =
      highest_of(within(throttle, {end - last_moments_s, end})) >= min_power_percent;
  const bool was_cut_in_air =
      period.is_disarmed && ending::is_airborne_at_end(period) && had_power &&
      !(height::above_ground_by_barometer(flight, period.aloft().end) < max_ground_height_m);
  FlightSignal* height =
      ending::add_height_mark(flight, signals::disarm_height,
                              was_cut_in_air ? std::optional(period.aloft().end) : std::nullopt);

  // Lost records can hide the disarming, or the throttle before it, but not the way down.
  const auto powered = last_where(within(throttle, period.watched),
                                  [](double value) { return value >= idle_throttle_percent; });
  const Span unpowered{powered ? powered->time : period.watched.begin, end};
  if (height != nullptr && period.end_is_seen &&
      highest_of(within(flight.logged(signals::height), unpowered)) >
          period.ground_level_m + max_ground_height_m) {
    height->cannot_clear = "it was still in the air when its throttle was last seen";
  }
}

void add_resting_tilt(FlightSignals& flight) {
  constexpr double flying_speed_m_s = 8;
  constexpr double on_target_deg = 15;
  const FlightSignal* tilts = flight.find(signals::tilt);
  if (tilts == nullptr) return;
  NearestSample speed(flight.logged(signals::ground_speed), 1);
  NearestSample error(flight.points(signals::attitude_error), 1);
  flight
      .derive_slow(signals::resting_tilt, tilts,
                   [&](const Reading& tilt) {
                     const bool is_flying = speed.at(tilt.time) > flying_speed_m_s ||
                                            error.at(tilt.time) < on_target_deg;
                     return is_flying ? zero_if_known(tilt.value) : tilt.value;
                   })
      ->inputs = tilts->inputs;
}

void add_signals(FlightSignals& flight) {
  add_resting_tilt(flight);
  add_impact_speed(flight);
  add_disarm_height(flight);
}

constexpr const SignalDefinition* signal_list[] = {&signals::impact_speed, &signals::disarm_height,
                                                   &signals::resting_tilt};
constexpr const Rule* rule_list[] = {&rules::crash_check, &rules::crash_overturned,
                                     &rules::crash_impact, &rules::crash_disarm};

}  // namespace

constinit const Subject subject{
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_unexplained = find_unexplained,
};

}  // namespace mavloom::analysis::subjects::crash
