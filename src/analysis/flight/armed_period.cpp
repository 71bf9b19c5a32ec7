#include "analysis/flight/armed_period.hpp"

#include <algorithm>

#include "analysis/flight/signals.hpp"
#include "mavloom/analysis/analyze.hpp"

// A session is first cut at its armings and disarmings. The time in the air is then taken from the
// best witness that the log has: the autopilot's own land detector, else the throttle together with
// the height, else the height alone.

namespace mavloom::analysis {
namespace {

bool is_above_idle(double throttle) { return throttle >= idle_throttle_percent; }
bool is_raised(double flag) { return flag > 0; }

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

// Fills in all but the armed time of a period.
class AirborneFinder {
 public:
  AirborneFinder(const SessionData& session, ArmedPeriod& period)
      : session_(session),
        period_(period),
        height_(session.points(signals::height)),
        throttle_(within(session.points(signals::throttle), period.watched)),
        reports_(within(session.find(signals::flying) != nullptr ? session.points(signals::flying)
                                                                 : session.liftoff_events,
                        period.watched)) {}

  void complete() {
    constexpr double shortest_hop_s = 3;  // A gap in the heights this long could hide a flight.
    if (session_.stays_on_surface()) {
      period_.airborne = {period_.armed};
      return;
    }
    find_start();
    if (first_where(reports_, is_raised)) {
      take_reported_flight();
    } else if (throttle_.empty()) {
      add_if_it_rose(period_.watched);
    } else {
      infer_flight_from_throttle();
    }
    find_end();
    find_touchdown();
    period_.stayed_on_ground = period_.airborne.empty() && period_.start_is_seen &&
                               longest_gap(height_, period_.armed) < shortest_hop_s;
  }

 private:
  double height_about(double time) const {
    constexpr double before_s = 2;
    constexpr double after_s = 0.3;
    return median_of(within(height_, {time - before_s, time + after_s}));
  }

  // The time before the throttle first rose need not be watched.
  void find_start() {
    constexpr double max_drift_on_ground_m = 5;
    constexpr double max_report_delay_s = 2;
    Span& watched = period_.watched;
    const auto rise = first_where(throttle_, is_above_idle);
    const auto idle = last_where(rise ? throttle_.slice(0, rise->index) : throttle_, is_known);
    const auto liftoff = first_where(reports_, is_raised);
    if (idle) {
      const double time = std::min(idle->time, liftoff ? liftoff->time : forever);
      const double before = period_.start_is_seen ? height_about(watched.begin) : 0;
      const double height = height_about(time);
      if (std::abs(height) < max_drift_on_ground_m ||
          std::abs(height - before) < max_drift_on_ground_m) {
        period_.start_is_seen = true;
        if (rise) watched.begin = std::max(watched.begin, time);
      }
    }
    const auto first_report = first_where(reports_, is_known);
    if (first_report && first_report->value == 0 &&
        first_report->time < watched.begin + max_report_delay_s) {
      period_.start_is_seen = true;
    }
    const double level = height_about(std::max(watched.begin, period_.armed.begin));
    if (period_.start_is_seen && is_known(level)) period_.ground_level_m = level;
  }

  void take_reported_flight() {
    bool is_up = false;
    for (const Point report : reports_) {
      if (!is_known(report.value)) continue;
      if (report.value > 0 && !is_up)
        period_.airborne.push_back({report.time, period_.watched.end});
      if (report.value == 0 && is_up) period_.airborne.back().end = report.time;
      is_up = report.value > 0;
    }
  }

  // Each run of the throttle may be a flight. A short moment at idle does not end the run.
  void infer_flight_from_throttle() {
    constexpr double idle_to_end_run_s = 3;
    double run_since = unknown_value;
    double idle_since = unknown_value;
    for (const Point throttle : throttle_) {
      if (is_above_idle(throttle.value)) {
        if (!is_known(run_since)) run_since = throttle.time;
        idle_since = unknown_value;
      } else if (is_known(run_since) && is_known(throttle.value)) {
        if (!is_known(idle_since)) idle_since = throttle.time;
        if (throttle.time - idle_since < idle_to_end_run_s) continue;
        add_if_it_rose({run_since, idle_since});
        run_since = unknown_value;
      }
    }
    if (!is_known(run_since)) return;
    add_if_it_rose({run_since, is_known(idle_since) ? idle_since : period_.watched.end});
  }

  void add_if_it_rose(Span run) {
    constexpr double min_rotorcraft_rise_m = 1;
    constexpr double min_plane_rise_m = 5;
    constexpr double min_plane_speed_m_s = 5;
    constexpr double max_height_before_liftoff_m = 0.2;
    const Points heights = within(height_, run);
    const double ground = period_.ground_level_m;
    const double rise = session_.is_rotorcraft() ? min_rotorcraft_rise_m : min_plane_rise_m;
    const auto is_up = [&](double height) { return height > ground + rise; };

    // A plane that stands still is not flying, however far its barometer has drifted.
    const Points speeds =
        session_.is_rotorcraft() ? Points() : within(session_.points(signals::ground_speed), run);
    const auto moving =
        first_where(speeds, [](double speed) { return speed > min_plane_speed_m_s; });
    if (!moving && first_where(speeds, [](double speed) { return speed > 0; })) return;
    if (moving && moving->index > 0) run.begin = speeds.time(moving->index - 1);

    const auto risen = first_where(within(heights, run), is_up);
    if (!risen) return;
    const Points before_rise = heights.slice(0, count_before(heights, run.begin) + risen->index);
    const auto low = last_where(
        before_rise, [&](double height) { return height <= ground + max_height_before_liftoff_m; });
    if (low) run.begin = std::max(run.begin, low->time);
    if (throttle_.empty()) {
      const auto last_up = last_where(heights, is_up);
      if (last_up->index != last_where(heights, is_known)->index) run.end = last_up->time;
    }
    period_.airborne.push_back(run);
  }

  // Records that end while it is armed can still show that the flight was over.
  void find_end() {
    constexpr double min_time_landed_s = 0.5;
    if (period_.is_disarmed || period_.airborne.empty()) return;
    const bool is_low =
        height_about(period_.watched.end) < period_.ground_level_m + max_ground_height_m;
    const bool has_report = last_where(reports_, is_known).has_value();
    const auto throttle = last_where(throttle_, is_known);
    const bool is_idle = throttle && !is_above_idle(throttle->value);
    const bool has_landed = period_.airborne.back().end < period_.watched.end - min_time_landed_s;
    period_.end_is_seen = has_landed && (has_report ? !throttle || is_idle : is_idle && is_low);
  }

  void find_touchdown() {
    constexpr double min_descent_m = 4;
    constexpr double max_movement_on_ground_m = 1.5;
    if (period_.airborne.empty()) return;
    const Points heights = within(height_, period_.airborne.back());
    const auto last = last_where(heights, is_known);
    if (!last || highest_of(heights) < last->value + min_descent_m) return;
    if (!period_.end_is_seen && last->value > period_.ground_level_m + max_ground_height_m) return;
    const auto last_away = last_where(heights, [&](double height) {
      return std::abs(height - last->value) > max_movement_on_ground_m;
    });
    if (last_away) period_.touchdown = heights.time(last_away->index + 1);
  }

  const SessionData& session_;
  ArmedPeriod& period_;
  Points height_;
  Points throttle_;
  Points reports_;  // The autopilot's own word on whether it flies.
};

}  // namespace

std::vector<ArmedPeriod> find_armed_periods(const SessionData& session) {
  const Span whole = session.report.span;
  std::vector<ArmedPeriod> periods;
  std::optional<double> last_disarmed;
  bool is_armed = false;
  for (const ArmedState& state : armed_states(session)) {
    if (!is_known(state.value)) continue;
    if (state.value > 0 && !is_armed) {
      const double earliest =
          state.is_event ? state.time : last_disarmed.value_or(std::min(whole.begin, state.time));
      const double end = std::max(whole.end, state.time);
      periods.push_back({.armed = {state.time, end},
                         .watched = {earliest, end},
                         .start_is_seen = state.is_event || last_disarmed.has_value()});
    } else if (state.value == 0 && is_armed) {
      ArmedPeriod& period = periods.back();
      period.armed.end = period.watched.end = state.time;
      period.end_is_seen = period.is_disarmed = true;
    }
    is_armed = state.value > 0;
    if (!is_armed) last_disarmed = state.time;
  }
  if (periods.size() > max_flights) return periods;
  for (ArmedPeriod& period : periods) AirborneFinder(session, period).complete();
  return periods;
}

}  // namespace mavloom::analysis
