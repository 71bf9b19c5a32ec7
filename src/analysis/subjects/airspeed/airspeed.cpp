#include "analysis/subjects/airspeed/airspeed.hpp"

#include <algorithm>

#include "analysis/engine/cause_builder.hpp"
#include "analysis/engine/staleness.hpp"
#include "analysis/subjects/gps/gps.hpp"

namespace mavloom::analysis::subjects::airspeed {
namespace {

bool is_switched_off(const SessionData& session) {
  return session.parameter({"ARSPD_USE", "FW_USE_AIRSPD"}) == 0 ||
         session.parameter({"ARSPD_TYPE", "ARSPD_ENABLE"}) == 0 ||
         session.parameter({"FW_ARSP_MODE"}) == 1;
}

void add_mismatch(FlightSignals& flight, const TimeSeries& readings) {
  constexpr double window_s = 4;
  constexpr double strong_wind_m_s = 12;
  const Points ground_speeds = flight.logged(signals::ground_speed);
  if (ground_speeds.empty()) return;
  struct Moment {
    MovingMean air;
    MovingMean ground;
    NearestSample course;
    NearestSample fix;
    double excess_at(double time) {
      return fix.at(time) >= rules::fix_type_3d
                 ? air.over({time - 0.6, time + 0.6}) - ground.over({time - 0.6, time + 0.6})
                 : unknown_value;
    }
  };
  Moment now{MovingMean(readings.points),
             MovingMean(ground_speeds),
             {flight.logged(signals::gps_course), 1},
             {flight.logged(signals::gps_fix), 1}};
  Moment then = now;
  flight
      .derive_slow(
          signals::airspeed_mismatch, &readings,
          [&](const Reading& each) {
            const double start = each.time - window_s;
            if (start < flight.period.aloft().begin) return zero_if_known(each.value);
            const double turn =
                std::remainder(now.course.at(each.time) - then.course.at(start), degrees_per_turn);
            const double from_wind =
                2 * strong_wind_m_s * std::sin(std::abs(turn) / degrees_per_radian / 2);
            return std::max(std::abs(now.excess_at(each.time) - then.excess_at(start)) - from_wind,
                            0.0);
          })
      ->inputs = flight.inputs({signals::ground_speed});
}

void add_shortfall(FlightSignals& flight, const TimeSeries& readings) {
  constexpr double slowest_plane_m_s = 8;
  constexpr double share_below_any_stall = 0.55;
  constexpr double max_sink_m_s = 1;
  constexpr double min_height_m = 8;
  const double impossible =
      share_below_any_stall * std::fmax(lowest_set(flight.session), slowest_plane_m_s);
  MovingMean airspeed(readings.points);
  MovingMean climb(flight.logged(signals::climb));
  NearestSample height(flight.logged(signals::height), 1);
  NearestSample ground_speed(flight.logged(signals::ground_speed), 1);
  flight
      .derive_slow(
          signals::airspeed_shortfall, &readings,
          [&](const Reading& each) {
            const Span around{each.time - 1, each.time + 1};
            const double above_ground = height.at(each.time) - flight.period.ground_level_m;
            const double speed = ground_speed.at(each.time);
            const bool is_too_low = airspeed.over(around) < impossible;
            const bool has_other_reason =
                climb.over(around) < -max_sink_m_s || above_ground < min_height_m;
            // A dive to regain the speed that it thinks it lacks still shows in the ground speed.
            const bool is_fast = speed > 3 * impossible && above_ground >= min_height_m;
            return is_too_low && (is_fast || !has_other_reason) ? speed : zero_if_known(each.value);
          })
      ->inputs = flight.inputs({signals::ground_speed, signals::climb});
}

void add_signals(FlightSignals& flight) {
  constexpr double noticeable_change_m_s = 2;
  if (!flight.session.has_wings()) return;
  FlightSignal* unhealthy = flight.add_logged(signals::airspeed_unhealthy);
  const FlightSignal* readings = flight.add_logged(signals::airspeed);
  if (is_switched_off(flight.session)) {
    if (unhealthy != nullptr) unhealthy->inapplicable = "no airspeed sensor is used";
    return;
  }
  if (readings == nullptr) return;
  add_staleness(flight, signals::airspeed_age, readings,
                {flight.logged(signals::ground_speed), noticeable_change_m_s});
  add_mismatch(flight, *readings);
  add_shortfall(flight, *readings);
}

constexpr CauseDefinition definition{.kind = CauseKind::airspeed,
                                     .tie_rank = 12,
                                     .is_mimicked_by_landing = true,
                                     .disturbs_estimator = true};

void find_causes(const Assessment& assessment, std::vector<Candidate>& candidates) {
  if (is_switched_off(assessment.flight.session)) return;
  CauseBuilder builder(assessment, definition, "The airspeed sensor failed");
  builder.add_rule(rules::airspeed_health, began_in_flight);
  if (assessment.applies(rules::airspeed_stale))
    add_stale_sign(assessment, rules::airspeed_stale, builder);
  builder.add_rule(rules::airspeed_low);
  builder.add_reports(AlertTopic::airspeed);
  if (builder.has_signs()) {
    builder.add_rule(rules::airspeed_mismatch, [&](const Excursion& each) {
      return each.span.end + max_delay_of_effect_s > builder.onset();
    });
    builder.candidate.end = assessment.flight.period.aloft().end;
  } else {
    builder.candidate.cause.summary =
        "The airspeed jumped, as in a strong gust or with a faulty sensor";
    builder.add_mild_rule(rules::airspeed_mismatch);
  }
  builder.finish(candidates);
}

constexpr const SignalDefinition* signal_list[] = {
    &signals::airspeed, &signals::airspeed_unhealthy, &signals::airspeed_age,
    &signals::airspeed_mismatch, &signals::airspeed_shortfall};
constexpr const Rule* rule_list[] = {&rules::airspeed_health, &rules::airspeed_stale,
                                     &rules::airspeed_mismatch, &rules::airspeed_low};

}  // namespace

constinit const Subject subject{
    .name = "the airspeed sensor",
    .warns_of = CauseKind::airspeed,
    .signal_list = signal_list,
    .rule_list = rule_list,
    .add_signals = add_signals,
    .find_causes = find_causes,
};

double lowest_set(const SessionData& session) {
  return session.parameter({"AIRSPEED_MIN", "ARSPD_FBW_MIN", "FW_AIRSPD_MIN"});
}

Points believed(const FlightSignals& flight) {
  constexpr double min_reading_m_s = 5;
  const Points readings = flight.logged(signals::airspeed);
  return highest_of(readings) > min_reading_m_s && !is_switched_off(flight.session) ? readings
                                                                                    : Points();
}

}  // namespace mavloom::analysis::subjects::airspeed
