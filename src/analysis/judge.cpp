#include <fmt/core.h>

#include <algorithm>

#include "analysis/rules.hpp"

// A rule triggers on samples past its threshold for the hold time, and clears only if good samples
// are never that far apart. Removing samples cannot bring the good ones closer, so no loss of
// records can turn the one into the other.

namespace mavloom::analysis {
namespace {

constexpr double usable_share_of_hold = 0.9;  // "Every 0.5 s" comes as 0.49 now and then.
constexpr double max_sparse_interval = 5;
constexpr double time_rounding = 1e-6;
constexpr std::size_t max_excursions = 2000;

std::string with_unit(double value, std::string_view unit) {
  return fmt::format("{:.4g}{}{}", value, unit.empty() || unit == "%" ? "" : " ", unit);
}

// Empty if the rule applies.
std::string_view why_out_of_scope(Scope scope, const History& history) {
  const Session& session = history.session;
  if (scope == Scope::any || session.vehicle == VehicleKind::unknown) return {};
  if (scope == Scope::aircraft) return history.stays_on_surface() ? "it is for aircraft" : "";
  if (scope == Scope::rotorcraft) return history.is_rotorcraft() ? "" : "it is for rotorcraft";
  if (session.vehicle != VehicleKind::multicopter) return "it is for multicopters";
  return scope == Scope::matched_motors && session.motors == 0
             ? "it is for four or more like motors"
             : "";
}

class Judge {
 public:
  Judge(const Rule& rule, const Scene& scene, std::span<const RuleOverride> overrides)
      : rule_(rule),
        scene_(scene),
        episode_(scene.episode),
        verdict_{blank_result(rule), scene.find(rule.trace)} {
    const Trace* trace = verdict_.trace;
    if (scene.history.session.autopilot == Autopilot::px4 && rule.px4_threshold)
      result_.threshold = rule.px4_threshold;
    if (trace != nullptr) result_.signal = trace->signal.id;
    if (trace != nullptr && trace->limit) result_.threshold = trace->limit;
    if (trace != nullptr && !trace->limit_source.empty()) result_.source = trace->limit_source;
    for (const RuleOverride& change : overrides) {
      if (change.rule != result_.id) continue;
      if (change.threshold) result_.threshold = change.threshold;
      has_own_threshold_ = has_own_threshold_ || change.threshold;
      result_.hold = change.hold.value_or(result_.hold);
      result_.source = "the user's override";
    }
  }

  Verdict run() {
    result_.reason = why_inapplicable();
    if (!result_.reason.empty()) {
      result_.state = RuleState::not_applicable;
      return std::move(verdict_);
    }
    std::string doubt = read_trace();
    if (!result_.findings.empty()) {
      result_.state = RuleState::triggered;
    } else if (doubt.empty()) {
      result_.state = RuleState::clear;
      result_.reason = fmt::format("never {}{}", past(*result_.threshold), held());
    } else {
      result_.reason = std::move(doubt);
    }
    weigh_reports();
    if (result_.state != RuleState::unassessable) result_.needs.clear();
    result_.unassessed = complement(result_.assessed, episode_.watched);
    return std::move(verdict_);
  }

 private:
  bool is_flag() const { return rule_.definition.source == own_flag; }
  std::string past(double value) const {
    if (is_flag()) return "flagged";
    return fmt::format("{} {}", result_.is_lower_limit ? "below" : "above",
                       with_unit(value, result_.unit));
  }
  std::string held() const {
    return result_.hold > 0 ? fmt::format(" for {:g} s", result_.hold) : "";
  }
  double max_gap() const { return result_.hold > 0 ? result_.hold : rule_.max_gap; }
  double needed_rate() const { return 2 / max_gap(); }

  std::string why_inapplicable() const {
    const std::string_view scope = why_out_of_scope(rule_.scope, scene_.history);
    if (!scope.empty()) return std::string(scope);
    if (episode_.stayed_on_ground) return "it never left the ground";
    const bool lacks_only_limit = has_own_threshold_ && !rule_.definition.threshold;
    return verdict_.trace == nullptr || lacks_only_limit ? "" : verdict_.trace->inapplicable;
  }

  std::string settling_message() const {
    const Content& content = scene_.history.content();
    const Carrier& carrier = rule_.carrier;
    const std::string_view own = content.is_tlog()   ? carrier.tlog
                                 : content.is_ulog() ? carrier.ulog
                                                     : carrier.dataflash;
    return fmt::format("{} at {:.2g} Hz{}", own.empty() ? carrier.tlog : own, needed_rate(),
                       own.empty() ? ", in a tlog of the same flight" : "");
  }

  // Returns why the trace does not clear the rule, or nothing if it does.
  std::string read_trace() {
    if (rule_.trace.empty()) {
      result_.needs = "a periodic signal, which only the other rules have";
      return "none was logged, but a report can be lost without trace";
    }
    result_.needs = settling_message();
    const Trace* trace = verdict_.trace;
    if (trace == nullptr || trace->signal.points.empty()) return "the log does not have the signal";
    if (rule_.scope != Scope::any && scene_.history.session.vehicle == VehicleKind::unknown) {
      result_.needs = "HEARTBEAT at 1 Hz, or the firmware's banner";
      return "the kind of vehicle is not known";
    }
    if (!result_.threshold) {
      result_.needs = "the parameters (PARAM_VALUE), or a threshold of your own";
      return "the log does not give the threshold";
    }
    const Limit limit{*result_.threshold, result_.hold, result_.is_lower_limit};
    verdict_.excursions = find_excursions(trace->signal.points, limit, episode_);
    const std::vector<Span> triggered = add_findings();
    if (!trace->cannot_clear.empty() || scene_.history.session.clock == Clock::counted) {
      result_.assessed = triggered;
      return trace->cannot_clear.empty() ? "the log has no clock" : trace->cannot_clear;
    }
    std::string doubt = measure_cover(limit, triggered);
    if (!doubt.empty()) return doubt;
    if (episode_.airborne.empty()) return "the log does not show whether it flew";
    result_.needs += ", from takeoff to landing";
    if (!episode_.start_is_seen) return "the log begins after the start of the flight";
    return episode_.end_is_seen ? "" : "the log ends before the flight does";
  }

  std::vector<Span> add_findings() {
    std::vector<Span> spans;
    for (const Excursion& excursion : verdict_.excursions) {
      if (!excursion.is_confirmed) continue;
      spans.push_back(excursion.span);
      if (result_.findings.size() == RuleResult::max_findings) continue;
      result_.findings.push_back(
          {excursion.span, excursion.peak, false, quote(scene_, *verdict_.trace, excursion)});
    }
    if (spans.empty()) return spans;
    const Finding& first = result_.findings.front();
    result_.reason = past(*result_.threshold);
    if (result_.hold > 0) result_.reason += fmt::format(" for {:.1f} s", first.span.length());
    if (!is_flag()) result_.reason += ", reaching " + with_unit(*first.peak, result_.unit);
    if (spans.size() > 1) result_.reason += fmt::format(" ({} times in all)", spans.size());
    return spans;
  }

  // Sets the assessed spans. Returns why they are not the whole flight, or nothing if they are.
  std::string measure_cover(Limit limit, std::span<const Span> triggered) {
    limit.threshold *= rule_.clear_share;
    const Span watched = episode_.watched;
    const Points points = within(verdict_.trace->signal.points, watched);
    std::vector<Span> blind;
    std::string doubt;
    double last_good = watched.begin;
    std::size_t doubtful = 0;  // Samples since then.
    const auto reach = [&](double time, bool is_slow) {
      const bool could_hide =
          time - last_good > usable_share_of_hold * max_gap() || (limit.hold == 0 && doubtful > 0);
      if (could_hide || is_slow)
        append_merged(blind, {last_good, std::max(time, last_good + time_rounding)});
      if ((could_hide || is_slow) && doubt.empty())
        doubt = why_blind({last_good, time}, points, doubtful);
      last_good = time;
      doubtful = 0;
    };
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point& point = points[i];
      if (is_known(point.value) &&
          (!limit.is_past(point.value) || any_holds(triggered, point.time))) {
        reach(point.time, is_too_slow(points, i));
      } else {
        ++doubtful;
      }
    }
    reach(watched.end, false);
    result_.assessed = complement(blind, watched);
    return doubt;
  }

  // Three samples are wanted across the hold time. The rate is judged over five intervals.
  bool is_too_slow(Points points, std::size_t index) const {
    const double longest = 1.25 / needed_rate();
    if (index == 0 || points[index].time - points[index - 1].time <= longest) return false;
    const std::size_t first = index < 3 ? 0 : index - 3;
    const std::size_t last = std::min(index + 2, points.size() - 1);
    return points[last].time - points[first].time > longest * static_cast<double>(last - first);
  }

  std::string why_blind(Span span, Points points, std::size_t doubtful) {
    const std::string& message = verdict_.trace->signal.origin.message;
    const double rate = static_cast<double>(points.size()) / episode_.watched.length();
    if (rate < 0.8 * needed_rate()) return fmt::format("{} came at {:.2g} Hz", message, rate);
    if (doubtful == 0)
      return fmt::format("{} was missing or slow from {:.1f} to {:.1f} s", message, span.begin,
                         span.end);
    if (rule_.trace.starts_with("attitude") &&
        any_holds(scene_.history.aerobatics, (span.begin + span.end) / 2)) {
      return "it was flown in an aerobatic mode";
    }
    result_.needs = "readings further from the threshold, or another threshold";
    return fmt::format("from {:.1f} to {:.1f} s the readings neither trigger nor clear it",
                       span.begin, span.end);
  }

  std::vector<const Alert*> reports() const {
    if (!rule_.trace.empty() && rule_.topic != Topic::other_failsafe)
      return alerts_about(scene_, rule_.topic);
    std::vector<const Alert*> all;
    using enum Topic;
    for (const Topic topic : {rc, link, battery, gps_loss, other_failsafe, gps_glitch, estimator,
                              compass, vibration, thrust, crash}) {
      for (const Alert* alert : alerts_about(scene_, topic)) {
        const bool is_failsafe = topic == rc || topic == link || topic == other_failsafe ||
                                 alert->text.find("ailsafe") != std::string::npos;
        if (is_failsafe || rule_.trace.empty()) all.push_back(alert);
      }
    }
    std::ranges::stable_sort(all, {}, &Alert::time);
    return all;
  }

  // A report must not trigger a rule whose trace is clear: losing that one record would clear it.
  void weigh_reports() {
    const std::vector<const Alert*> alerts = reports();
    if (alerts.empty() || result_.state == RuleState::triggered) return;
    const bool was_clear = result_.state == RuleState::clear;
    result_.state = was_clear ? RuleState::unassessable : RuleState::triggered;
    result_.reason = fmt::format("reported: \"{}\"{}", alerts.front()->text,
                                 was_clear ? ", which the signal does not show" : "");
    if (was_clear) {
      result_.needs = "a shorter hold time, or another threshold";
      std::vector<Span> around;
      for (const Alert* alert : alerts)
        append_merged(around, {alert->time() - max_gap(), alert->time() + max_gap()});
      result_.assessed = complement(around, episode_.watched);
      return;
    }
    if (alerts.size() > 1) result_.reason += fmt::format(" ({} reports in all)", alerts.size());
    for (const Alert* alert :
         std::span(alerts).first(std::min(alerts.size(), RuleResult::max_findings))) {
      result_.findings.push_back(
          {{alert->time(), alert->time()}, std::nullopt, false, {alert->evidence}});
    }
  }

  const Rule& rule_;
  const Scene& scene_;
  const Episode& episode_;
  Verdict verdict_;
  RuleResult& result_ = verdict_.result;
  bool has_own_threshold_ = false;
};

}  // namespace

std::vector<Excursion> find_excursions(Points points, const Limit& limit, const Episode& episode) {
  std::vector<Excursion> all;
  std::optional<Excursion> run;
  double dense_since = 0;
  bool was_good = false;
  const auto close = [&] {
    if (run && run->span.length() + time_rounding >= limit.hold && all.size() < max_excursions)
      all.push_back(*run);
    run.reset();
  };
  for (const Point& point : within(points, {-forever, episode.watched.end})) {
    if (!limit.is_past(point.value)) {
      close();
      was_good = was_good || (is_known(point.value) && point.time >= episode.armed.begin);
      continue;
    }
    if (run && point.time - run->span.end > std::max(max_sparse_interval, limit.hold)) close();
    if (!run) {
      if (!any_holds(episode.airborne, point.time)) continue;
      const double lead = &point == points.data() ? 0 : point.time - (&point)[-1].time;
      run = Excursion{{point.time, point.time}, point.value, lead, false, was_good, &point, &point};
      dense_since = point.time;
    }
    if (point.time - run->span.end > usable_share_of_hold * limit.hold) dense_since = point.time;
    run->span.end = point.time;
    run->is_confirmed = run->is_confirmed || point.time - dense_since + time_rounding >= limit.hold;
    if (Limit{run->peak, 0, limit.is_lower}.is_past(point.value)) {
      run->peak = point.value;
      run->worst = &point;
    }
  }
  close();
  return all;
}

std::vector<const Alert*> alerts_about(const Scene& scene, Topic topic) {
  const std::vector<Alert>& alerts = scene.history.alerts;
  std::vector<const Alert*> found;
  const double end = std::min(scene.aloft().end, scene.episode.armed.end) + 1;
  for (auto each = std::ranges::lower_bound(alerts, scene.episode.armed.begin, {}, &Alert::time);
       each != alerts.end() && each->time() <= end; ++each) {
    if (each->topic == topic) found.push_back(&*each);
  }
  return found;
}

std::vector<Evidence> quote(const Scene& scene, const Trace& trace, const Excursion& excursion) {
  std::vector<Evidence> evidence = scene.quote(trace, *excursion.first);
  if (excursion.worst != excursion.first) {
    for (Evidence& more : scene.quote(trace, *excursion.worst)) evidence.push_back(std::move(more));
  }
  return evidence;
}

RuleResult blank_result(const Rule& rule) {
  const RuleDefinition& definition = rule.definition;
  return {.id = std::string(definition.id),
          .title = std::string(definition.title),
          .unit = std::string(definition.unit),
          .is_lower_limit = definition.is_lower_limit,
          .threshold = definition.threshold,
          .hold = definition.hold,
          .source = std::string(definition.source)};
}

Verdict judge(const Rule& rule, const Scene& scene, std::span<const RuleOverride> overrides) {
  return Judge(rule, scene, overrides).run();
}

}  // namespace mavloom::analysis
