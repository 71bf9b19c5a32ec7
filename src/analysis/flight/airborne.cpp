#include "analysis/flight/airborne.hpp"

#include <algorithm>

#include "analysis/flight/signals.hpp"

// The time in the air is taken from the best witness that the log has: the autopilot's own land
// detector, else the throttle together with the height, else the height alone. A land detector
// takes any opened throttle for a takeoff, so the aircraft must also be seen to move.

namespace mavloom::analysis {
namespace {

bool is_raised(double flag) { return flag > 0; }

// The most by which a signal's means over a second differ from its first.
double slow_change_of(const Points& points) {
  if (points.empty()) return unknown_value;
  MovingMean mean(points);
  const double start = points.time(0);
  const double first = mean.over({start, start + 1});
  double most = 0;
  const Points seconds = thinned(points, 1);
  for (const double time : seconds.times())
    most = std::fmax(most, std::abs(mean.over({time, time + 1}) - first));
  return most;
}

// A height drifts by metres on the ground, but slowly. A takeoff gains its first metre at once.
double quickest_rise_of(const Points& climbs) {
  constexpr double window_s = 4;
  const Points risen = integrated(climbs, 1);
  NearestSample earlier(risen, window_s);
  double most = unknown_value;
  for (std::size_t i = 0; i < risen.size(); ++i)
    most = std::fmax(most, risen.value(i) - earlier.at(risen.time(i) - window_s));
  return most;
}

class AirborneFinder {
 public:
  AirborneFinder(const SessionData& session, ArmedPeriod& period)
      : session_(session),
        period_(period),
        height_(session.points(signals::height)),
        throttle_(session.is_rotorcraft()
                      ? within(session.points(signals::throttle), period.watched)
                      : Points()),
        reports_(within(session.find(signals::flying) != nullptr ? session.points(signals::flying)
                                                                 : session.liftoff_events,
                        period.watched)) {}

  void complete() {
    if (session_.stays_on_surface()) {
      period_.airborne = {period_.armed};
      return;
    }
    find_start();
    if (!period_.airborne.empty()) return;
    if (first_where(reports_, is_raised)) {
      take_reported_flight();
      if (session_.is_rotorcraft()) doubt_reported_takeoff();
    } else if (throttle_.empty()) {
      add_if_it_rose(period_.watched);
    } else {
      infer_flight_from_throttle();
    }
    // Events without a time of their own can make a hop that has none.
    std::erase_if(period_.airborne, [](const Span& hop) { return hop.length() < 0.25; });
    find_end();
    find_touchdown();
    period_.stayed_on_ground = period_.airborne.empty() && period_.start_is_seen &&
                               longest_gap(height_, period_.armed) < shortest_hop_s;
  }

 private:
  static constexpr double shortest_hop_s =
      3;  // A gap in the heights this long could hide a flight.

  // At idle it would fall, so a steady height is the ground's, whatever it reads.
  bool rests_until(double time) const {
    constexpr double min_duration_s = 0.8;
    constexpr double max_movement_m = 1;
    const Points heights = within(height_, {time - 2 * min_duration_s, time});
    return !heights.empty() && heights.back().time - heights.front().time >= min_duration_s &&
           range_of(heights) < max_movement_m;
  }

  bool has_moved(Span span) const {
    constexpr double min_quick_rise_m = 0.6;
    constexpr double max_lean_on_legs_deg = 5;
    constexpr double max_speed_at_rest_m_s = 3;
    const auto during = [&](SignalKey key) { return within(session_.points(key), span); };
    return range_of(during(signals::height)) > max_ground_height_m ||
           !(quickest_rise_of(during(signals::climb)) < min_quick_rise_m) ||
           slow_change_of(during(signals::roll)) > max_lean_on_legs_deg ||
           slow_change_of(during(signals::pitch)) > max_lean_on_legs_deg ||
           slow_change_of(during(signals::ground_speed)) > max_speed_at_rest_m_s;
  }

  void doubt_reported_takeoff() {
    constexpr double first_movement_m = 0.5;
    constexpr double first_lean_deg = 15;
    constexpr double liftoff_duration_s = 2;
    if (!period_.start_is_seen || longest_gap(height_, period_.aloft()) >= shortest_hop_s) return;
    if (!has_moved({period_.watched.begin, period_.aloft().end})) return period_.airborne.clear();
    Span& first = period_.airborne.front();
    double moved = forever;
    for (const auto& [signal, change] : {std::pair(&signals::height, first_movement_m),
                                         {&signals::roll, first_lean_deg},
                                         {&signals::pitch, first_lean_deg}}) {
      const Points points = within(session_.points(*signal), first);
      const auto away = first_where(points, [&, most = change](double value) {
        return std::abs(value - points.value(0)) > most;
      });
      if (away) moved = std::min(moved, away->time);
    }
    if (moved < first.end) first.begin = std::max(first.begin, moved - liftoff_duration_s);
  }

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
          std::abs(height - before) < max_drift_on_ground_m || rests_until(time)) {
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
    constexpr double shortest_landing_s = 1;
    std::vector<Span>& airborne = period_.airborne;
    bool is_up = false;
    for (const Point report : reports_) {
      if (!is_known(report.value)) continue;
      if (report.value > 0 && !is_up)
        append_merged(airborne, {report.time, period_.watched.end}, shortest_landing_s);
      if (report.value == 0 && is_up) airborne.back().end = report.time;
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
    const double rise = session_.is_rotorcraft() ? min_rotorcraft_rise_m
                        : session_.is_vtol()     ? max_ground_height_m
                                                 : min_plane_rise_m;
    const auto is_up = [&](double height) { return height > ground + rise; };

    // A plane that stands still is not flying, however far its barometer has drifted.
    const Points speeds =
        session_.can_hover() ? Points() : within(session_.points(signals::ground_speed), run);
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
    // After an impact the estimate dips below the ground, and comes back.
    const auto last_away = last_where(
        heights, [&](double height) { return height > last->value + max_movement_on_ground_m; });
    if (last_away) period_.touchdown = heights.time(last_away->index + 1);
  }

  const SessionData& session_;
  ArmedPeriod& period_;
  Points height_;
  Points throttle_;
  Points reports_;  // The autopilot's own word on whether it flies.
};

}  // namespace

void find_time_in_air(const SessionData& session, ArmedPeriod& period) {
  AirborneFinder(session, period).complete();
}

}  // namespace mavloom::analysis
