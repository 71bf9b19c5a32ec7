#include "analysis/flight/armed_period.hpp"

#include <algorithm>

#include "analysis/flight/airborne.hpp"
#include "analysis/flight/signals.hpp"
#include "mavloom/analysis/analyze.hpp"

namespace mavloom::analysis {
namespace {

struct ArmedState {
  double time = 0;
  double value = 0;
  bool is_event = false;  // It marks the very moment of the change.
};

// Without a periodic armed state, a lost event must not lose a flight: a running throttle counts.
std::vector<ArmedState> armed_states(const SessionData& session) {
  constexpr double event_reach_s = 1.5;  // So close to an event, the event is believed.
  std::vector<ArmedState> states;
  for (const Point point : session.points(signals::armed))
    states.push_back({point.time, point.value});
  if (!states.empty()) return states;

  for (const Point event : session.arming_events) states.push_back({event.time, event.value, true});
  const bool logs_only_armed =
      session.recording.is_only_while_armed && !(session.parameter({"LOG_DISARMED"}) > 0);
  if (logs_only_armed && (states.empty() || states.front().value == 0)) {
    states.insert(states.begin(), {session.report.span.begin, 1});
  }
  const auto events = std::ssize(states);
  NearestSample nearest_event(session.arming_events, event_reach_s);
  for (const Point throttle : session.points(signals::throttle)) {
    if (is_above_idle(throttle.value) && !nearest_event.index_at(throttle.time))
      states.push_back({throttle.time, 1});
  }
  std::ranges::inplace_merge(states, states.begin() + events, {}, &ArmedState::time);
  return states;
}

// Old firmware logs no disarming, and nothing while disarmed. The next arming then bears the time
// of the last record before that pause.
bool is_second_arming(const ArmedState& state, const ArmedPeriod& period) {
  constexpr double repeat_interval_s = 1.5;  // Newer firmware logs each arming twice.
  return state.is_event && state.value > 0 && state.time > period.armed.begin + repeat_interval_s;
}

void skip_pause_after_arming(const SessionData& session, ArmedPeriod& period) {
  constexpr double min_pause_s = 2;
  const Points later = within(session.points(signals::throttle),
                              {period.armed.begin + time_rounding_s, period.armed.end});
  // The last few records before the pause may follow the event.
  const std::size_t first = count_before(later, period.armed.begin + min_pause_s / 4);
  if (first == later.size() || later.time(first) < period.armed.begin + min_pause_s) return;
  if (!is_above_idle(later.value(first)))
    period.armed.begin = period.watched.begin = later.time(first);
}

// The autopilot's word on being armed is wrong if another controller drives the motors. They then
// shake the airframe, and the barometer shows it rise.
void extend_while_powered(const SessionData& session, ArmedPeriod& period, double next_arming) {
  constexpr double min_shaking_m_s2 = 1.5;
  constexpr double max_start_delay_s = 3;
  constexpr double min_rise_m = 2.5;
  const double disarmed = period.armed.end;
  const Points later = within(session.points(signals::vibration), {disarmed, next_arming});
  const auto start = first_where(later, [](double value) { return value > min_shaking_m_s2; });
  if (!start || start->time > disarmed + max_start_delay_s) return;
  const auto stop = first_where(later.slice(start->index, later.size()),
                                [](double value) { return value < min_shaking_m_s2; });
  if (!stop) return;
  const Points heights = session.points(signals::barometer_height);
  const Span powered{start->time, stop->time};
  const double ground = mean_in(heights, {disarmed - 1, disarmed});
  if (!(median_of(within(heights, powered)) > ground + min_rise_m)) return;
  period.armed.end = period.watched.end = powered.end;
  period.airborne = {powered};
}

}  // namespace

std::vector<ArmedPeriod> find_armed_periods(const SessionData& session) {
  const Span whole = session.report.span;
  std::vector<ArmedPeriod> periods;
  std::optional<double> last_disarmed;
  bool is_armed = false;
  for (const ArmedState& state : armed_states(session)) {
    if (!is_known(state.value)) continue;
    if (is_armed && (state.value == 0 || is_second_arming(state, periods.back()))) {
      ArmedPeriod& period = periods.back();
      period.armed.end = period.watched.end = state.time;
      period.end_is_seen = period.is_disarmed = true;
      is_armed = false;
    }
    if (state.value > 0 && !is_armed) {
      const double earliest =
          state.is_event ? state.time : last_disarmed.value_or(std::min(whole.begin, state.time));
      const double end = std::max(whole.end, state.time);
      periods.push_back({.armed = {state.time, end},
                         .watched = {earliest, end},
                         .start_is_seen = state.is_event || last_disarmed.has_value()});
    }
    is_armed = state.value > 0;
    if (!is_armed) last_disarmed = state.time;
  }
  if (periods.size() > max_flights) return periods;
  for (std::size_t i = 0; i < periods.size(); ++i) {
    ArmedPeriod& period = periods[i];
    if (session.is_rotorcraft() && !session.recording.is_received) {
      skip_pause_after_arming(session, period);
      extend_while_powered(session, period,
                           i + 1 < periods.size() ? periods[i + 1].armed.begin : whole.end);
    }
    find_time_in_air(session, period);
  }
  return periods;
}

}  // namespace mavloom::analysis
