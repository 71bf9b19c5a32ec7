#include "analysis/subjects/stall/stall.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/subjects/airspeed/airspeed.hpp"
#include "analysis/subjects/crash/crash.hpp"
#include "analysis/subjects/height/witnesses.hpp"

namespace mavloom::analysis::subjects::stall {
namespace {

// Without an airspeed, a headwind would make any descent look steep, so the usual speed is the
// least that is assumed. A sensor that reads low is held up by the ground speed.
void add_signals(FlightSignals& flight) {
  constexpr double max_distance_s = 1.1;
  constexpr double min_share_of_ground_speed = 0.7;
  constexpr double max_climb_m_s = 1;
  constexpr double min_flying_speed_m_s = 5;
  constexpr double max_bank_deg = 70;
  if (!flight.session.has_wings() || flight.session.find(signals::climb) == nullptr) return;
  const Points airspeeds = airspeed::believed(flight);
  const double usual =
      median_of(within(flight.logged(signals::ground_speed), flight.period.aloft()));
  NearestSample air(airspeeds, max_distance_s);
  NearestSample ground(flight.logged(signals::ground_speed), max_distance_s);
  NearestSample climb(flight.logged(signals::climb), max_distance_s);
  NearestSample height(flight.logged(signals::height), max_distance_s);
  NearestSample roll(flight.logged(signals::roll), time_rounding_s);
  FlightSignal* angle = flight.derive(
      signals::angle_of_attack, flight.session.find(signals::pitch), [&](const Reading& pitch) {
        const double time = pitch.time;
        const double rate = climb.at(time);
        const double over_ground = std::hypot(ground.at(time), rate);
        const double speed = airspeeds.empty()
                                 ? std::fmax(over_ground, usual)
                                 : std::fmax(air.at(time), min_share_of_ground_speed * over_ground);
        if (rate > max_climb_m_s || std::abs(roll.at(time)) > max_bank_deg ||
            height.at(time) < flight.period.ground_level_m + max_ground_height_m)
          return 0.0;
        if (airspeeds.empty() && !(speed > min_flying_speed_m_s)) return unknown_value;
        return std::max(
            pitch.value - std::asin(std::clamp(rate / speed, -1.0, 1.0)) * degrees_per_radian, 0.0);
      });
  if (angle == nullptr) return;
  angle->inputs = flight.inputs({signals::climb, signals::airspeed});
  angle->inapplicable = attitude::why_not_of_wing(flight);
}

bool has_lost_height(const FlightSignals& flight, Span span) {
  constexpr double recovery_s = 3;
  constexpr double min_loss_m = 6;
  const Points heights =
      within(flight.logged(signals::height), {span.begin, span.end + recovery_s});
  return !heights.empty() && heights.value(0) - lowest_of(heights) > min_loss_m;
}

void find_outcome(const Assessment& assessment, FlightOutcome& outcome) {
  for (const Excursion& each : assessment.of(rules::wing_stall).excursions) {
    if (has_lost_height(assessment.flight, each.span)) outcome.upsets.push_back(each.span);
  }
}

// A wrong speed or a lack of thrust slows a plane to the stall, and a wrong rate of climb only
// looks like one.
bool is_effect_of(const Candidate& effect, const Candidate& cause) {
  const CauseKind kind = cause.cause.kind;
  const bool can_lead =
      kind == CauseKind::airspeed || kind == CauseKind::thrust || kind == CauseKind::motor ||
      (cause.is_severe && (kind == CauseKind::control || kind == CauseKind::barometer));
  return can_lead && effect.delay_after(cause) > 1;
}

constexpr CauseDefinition definition{.kind = CauseKind::stall,
                                     .tie_rank = 14,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true,
                                     .overturns_at_once = true,
                                     .is_effect_of = is_effect_of};

// A wing that drops takes the nose down with it, so there only the speed before shows the stall.
void add_slow_flight_before(const FlightSignals& flight, double time, CauseBuilder& builder) {
  constexpr double lookback_s = 3;
  constexpr double share_of_lowest_set = 0.9;
  constexpr double max_bank_deg = 65;
  const double set = flight.session.parameter({"AIRSPEED_STALL", "FW_AIRSPD_STALL"});
  const double stall_speed =
      set > 0 ? set : share_of_lowest_set * airspeed::lowest_set(flight.session);
  const Points speeds = within(airspeed::believed(flight), {time - lookback_s, time + 1});
  NearestSample roll(flight.logged(signals::roll), 1);
  for (const Point speed : speeds) {
    const double bank = std::fmin(std::abs(roll.at(speed.time)), max_bank_deg) / degrees_per_radian;
    const double needed = stall_speed / std::sqrt(std::cos(speed.time < time ? bank : 0));
    if (!(speed.value < needed) || !flight.regimes.is_in(Regime::cruise, speed.time) ||
        !(height::above_ground(flight, speed.time) > 2 * max_ground_height_m))
      continue;
    const std::string text =
        fmt::format("At {:.1f} s it flew at {:.1f} m/s, where its wing needs {:.1f}", speed.time,
                    speed.value, needed);
    return builder.add({std::min(speed.time, time), time}, 0, false,
                       {text, "", flight.session.find(signals::airspeed)->source->quote(speed)});
  }
}

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  const FlightSignals& flight = assessment.flight;
  const FlightOutcome& outcome = assessment.outcome();
  if (!assessment.applies(rules::wing_stall)) return;
  CauseBuilder builder(assessment, definition, "The wing stalled");
  // In an aerobatic mode a stall may be meant, unless it ends in the ground.
  builder.add_rule(rules::wing_stall, [&](const Excursion& each) {
    const bool is_fatal = outcome.accident && each.span.end >= *outcome.accident;
    return has_lost_height(flight, each.span) &&
           (is_fatal || !any_holds(flight.session.aerobatics, each.span.begin));
  });
  for (const Span& upset : outcome.upsets) {
    if (!builder.has_signs() && !any_holds(flight.session.aerobatics, upset.begin))
      add_slow_flight_before(flight, upset.begin, builder);
  }
  if (!builder.has_signs() && outcome.impact)
    add_slow_flight_before(flight, *outcome.impact - 1, builder);
  if (!builder.has_signs()) builder.candidate.cause.summary = "The wing was at or near a stall";
  builder.add_mild_rule(rules::wing_stall);
  builder.corroborate(rules::crash_impact);
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {&signals::angle_of_attack};
constexpr const Rule* rule_list[] = {&rules::wing_stall};

}  // namespace

constinit const Subject subject{
    .name = "stalls",
    .warns_of = CauseKind::stall,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_outcome = find_outcome,
    .find_causes = find_causes,
};

}  // namespace mavloom::analysis::subjects::stall
