#include "analysis/episodes.hpp"

#include <algorithm>

namespace mavloom::analysis {
namespace {

bool is_above_idle(double throttle) { return throttle >= idle_throttle; }
bool is_raised(double flag) { return flag > 0; }

// Without a periodic armed state, a lost event must not lose a flight: a running throttle counts.
std::vector<Point> armed_states(const History& history) {
  const Points periodic = history.points("armed");
  std::vector<Point> states(periodic.begin(), periodic.end());
  if (!states.empty()) return states;
  states = history.armings;
  const bool logs_only_armed =
      !history.content().is_tlog() && !(history.parameter({"LOG_DISARMED"}) > 0);
  if (logs_only_armed && (states.empty() || states.front().value == 0)) {
    states.insert(states.begin(), {history.session.span.begin, 1});
  }
  const auto events = std::ssize(states);
  Companion nearest_event(history.armings, 1.5);
  for (const Point& throttle : history.points("throttle")) {
    if (is_above_idle(throttle.value) && nearest_event.nearest(throttle.time) == nullptr) {
      states.push_back({throttle.time, 1});
    }
  }
  std::ranges::inplace_merge(states, states.begin() + events, {}, &Point::time);
  return states;
}

class EpisodeBuilder {
 public:
  EpisodeBuilder(const History& history, Episode& episode)
      : history_(history),
        episode_(episode),
        height_(history.points("height")),
        throttle_(within(history.points("throttle"), episode.watched)),
        reports_(within(
            history.signal("flying") != nullptr ? history.points("flying") : history.liftoffs,
            episode.watched)) {}

  void complete() {
    if (history_.stays_on_surface()) {
      episode_.airborne = {episode_.armed};
      return;
    }
    find_start();
    if (first_where(reports_, is_raised) != nullptr) {
      take_reported_flight();
    } else if (throttle_.empty()) {
      add_if_it_rose(episode_.watched);
    } else {
      infer_flight();
    }
    find_end();
    find_touchdown();
    episode_.stayed_on_ground = episode_.airborne.empty() && episode_.start_is_seen &&
                                longest_gap(height_, episode_.armed) < 3;
  }

 private:
  double height_about(double time) const {
    return median_of(within(height_, {time - 2, time + 0.3}));
  }

  // The time before the throttle first rose need not be watched.
  void find_start() {
    Span& watched = episode_.watched;
    const Point* rise = first_where(throttle_, is_above_idle);
    const Point* idle =
        last_where(rise == nullptr ? throttle_ : Points(throttle_.data(), rise), is_known);
    const Point* liftoff = first_where(reports_, is_raised);
    if (idle != nullptr) {
      const double time = std::min(idle->time, liftoff != nullptr ? liftoff->time : forever);
      const double before = episode_.start_is_seen ? height_about(watched.begin) : 0;
      const double height = height_about(time);
      if (std::abs(height) < 5 || std::abs(height - before) < 5) {
        episode_.start_is_seen = true;
        if (rise != nullptr) watched.begin = std::max(watched.begin, time);
      }
    }
    const Point* first_report = first_where(reports_, is_known);
    if (first_report != nullptr && first_report->value == 0 &&
        first_report->time < watched.begin + 2) {
      episode_.start_is_seen = true;
    }
    const double level = height_about(std::max(watched.begin, episode_.armed.begin));
    if (episode_.start_is_seen && is_known(level)) episode_.ground_level = level;
  }

  void take_reported_flight() {
    bool is_up = false;
    for (const Point& report : reports_) {
      if (!is_known(report.value)) continue;
      if (report.value > 0 && !is_up)
        episode_.airborne.push_back({report.time, episode_.watched.end});
      if (report.value == 0 && is_up) episode_.airborne.back().end = report.time;
      is_up = report.value > 0;
    }
  }

  // Each run of the throttle, until it has idled for 3 s.
  void infer_flight() {
    const Point* first = nullptr;
    const Point* idle_since = nullptr;
    for (const Point& point : throttle_) {
      if (is_above_idle(point.value)) {
        if (first == nullptr) first = &point;
        idle_since = nullptr;
      } else if (first != nullptr && is_known(point.value)) {
        if (idle_since == nullptr) idle_since = &point;
        if (point.time - idle_since->time < 3) continue;
        add_if_it_rose({first->time, idle_since->time});
        first = nullptr;
      }
    }
    if (first == nullptr) return;
    add_if_it_rose({first->time, idle_since != nullptr ? idle_since->time : episode_.watched.end});
  }

  void add_if_it_rose(Span run) {
    const Points heights = within(height_, run);
    const double ground = episode_.ground_level;
    const double rise = history_.is_rotorcraft() ? 1 : 5;
    // A plane that stands still is not flying, however far its barometer has drifted.
    const Points speeds =
        history_.is_rotorcraft() ? Points() : within(history_.points("gps.speed"), run);
    const Point* moving = first_where(speeds, [](double speed) { return speed > 5; });
    if (moving == nullptr && first_where(speeds, [](double speed) { return speed > 0; }) != nullptr)
      return;
    if (moving != nullptr && moving != speeds.data()) run.begin = moving[-1].time;
    const Point* risen =
        first_where(within(heights, run), [&](double height) { return height > ground + rise; });
    if (risen == nullptr) return;
    const Point* low =
        last_where({heights.data(), risen}, [&](double height) { return height <= ground + 0.2; });
    if (low != nullptr) run.begin = std::max(run.begin, low->time);
    if (throttle_.empty()) {
      const Point* last_up =
          last_where(heights, [&](double height) { return height > ground + rise; });
      if (last_up != last_where(heights, is_known)) run.end = last_up->time;
    }
    episode_.airborne.push_back(run);
  }

  void find_end() {
    if (episode_.is_disarmed || episode_.airborne.empty()) return;
    const bool is_low =
        height_about(episode_.watched.end) < episode_.ground_level + max_ground_height;
    const Point* report = last_where(reports_, is_known);
    const Point* throttle = last_where(throttle_, is_known);
    const bool is_idle = throttle != nullptr && !is_above_idle(throttle->value);
    const bool has_landed = episode_.airborne.back().end < episode_.watched.end - 0.5;
    episode_.end_is_seen =
        has_landed && (report != nullptr ? throttle == nullptr || is_idle : is_idle && is_low);
  }

  void find_touchdown() {
    if (episode_.airborne.empty()) return;
    const Span last = episode_.airborne.back();
    const Points heights = within(height_, last);
    const Point* final = last_where(heights, is_known);
    if (final == nullptr || highest_of(heights) < final->value + 4) return;
    if (!episode_.end_is_seen && final->value > episode_.ground_level + max_ground_height) return;
    const Point* last_away =
        last_where(heights, [&](double height) { return std::abs(height - final->value) > 1.5; });
    if (last_away != nullptr) episode_.touchdown = last_away[1].time;
  }

  const History& history_;
  Episode& episode_;
  Points height_;
  Points throttle_;
  Points reports_;
};

}  // namespace

std::vector<Episode> find_episodes(const History& history) {
  const bool is_periodic = history.signal("armed") != nullptr;
  const Span whole = history.session.span;
  std::vector<Episode> episodes;
  std::optional<double> last_disarmed;
  bool is_armed = false;
  for (const Point& state : armed_states(history)) {
    if (!is_known(state.value)) continue;
    if (state.value > 0 && !is_armed) {
      const bool is_event = !is_periodic && state.length > 0;
      const double earliest =
          is_event ? state.time : last_disarmed.value_or(std::min(whole.begin, state.time));
      const double end = std::max(whole.end, state.time);
      episodes.push_back({.armed = {state.time, end},
                          .watched = {earliest, end},
                          .start_is_seen = is_event || last_disarmed.has_value()});
    } else if (state.value == 0 && is_armed) {
      Episode& episode = episodes.back();
      episode.armed.end = episode.watched.end = state.time;
      episode.end_is_seen = episode.is_disarmed = true;
    }
    is_armed = state.value > 0;
    if (!is_armed) last_disarmed = state.time;
  }
  if (episodes.size() > max_flights) return episodes;
  for (Episode& episode : episodes) EpisodeBuilder(history, episode).complete();
  return episodes;
}

}  // namespace mavloom::analysis
