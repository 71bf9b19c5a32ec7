#include "analysis/engine/rule_evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>

// A rule triggers on samples past its threshold for the hold time. It clears only if good samples
// are never that far apart, from takeoff to landing. Whatever is neither is unassessable. Removing
// samples cannot bring the good ones closer, so no loss of records can turn triggered into clear.

namespace mavloom::analysis {
namespace {

// Empty if the rule applies. A vehicle of unknown kind may be of any kind.
std::string_view why_out_of_scope(const RuleScope& scope, const SessionData& session) {
  if (!session.is_of_known_kind()) return {};
  if (!scope.kinds.contains(session.report.vehicle)) return scope.reason_for_others;
  if (scope.needs_like_motors && session.report.motors == 0)
    return "it is for four or more like motors";
  return {};
}

class RuleEvaluator {
 public:
  RuleEvaluator(RuleKey key, const FlightSignals& flight, std::span<const RuleOverride> overrides)
      : rule_(*key.rule),
        flight_(flight),
        period_(flight.period),
        signal_(rule_.signal == nullptr ? nullptr : flight.find({*rule_.signal, key.instance})),
        result_(blank_result(key)) {
    result_.threshold = rule_.default_threshold(flight.session.is_px4());
    if (signal_ != nullptr) {
      result_.signal = rule_.signal->id;
      if (signal_->limit) result_.threshold = signal_->limit;
      if (!signal_->limit_source.empty()) result_.source = signal_->limit_source;
    }
    for (const RuleOverride& change : overrides) {
      if (change.rule != result_.id) continue;
      if (change.threshold) result_.threshold = change.threshold;
      has_own_threshold_ = has_own_threshold_ || change.threshold;
      result_.hold = change.hold.value_or(result_.hold);
      result_.source = "the user's override";
    }
  }

  RuleEvaluation run() {
    result_.reason = why_inapplicable();
    if (!result_.reason.empty()) {
      result_.state = RuleState::not_applicable;
      return {std::move(result_), signal_};
    }
    std::string doubt = read_signal();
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
    result_.unassessed = complement(result_.assessed, period_.watched);
    return {std::move(result_), signal_, std::move(points_), is_good_to_the_end_,
            std::move(excursions_)};
  }

 private:
  bool is_flag() const { return rule_.fault == FaultSide::flagged; }
  std::string past(double value) const {
    if (is_flag()) return "flagged";
    return fmt::format("{} {}", result_.is_lower_limit ? "below" : "above",
                       with_unit(value, result_.unit));
  }
  std::string held() const {
    return result_.hold > 0 ? fmt::format(" for {:g} s", result_.hold) : "";
  }
  double max_gap() const { return result_.hold > 0 ? result_.hold : rule_.max_gap_s; }
  double needed_rate() const { return rate_to_clear(max_gap()); }

  std::string_view why_inapplicable() const {
    const std::string_view scope = why_out_of_scope(rule_.scope, flight_.session);
    if (!scope.empty()) return scope;
    if (period_.stayed_on_ground) return "it never left the ground";
    if (signal_ == nullptr && !rule_.if_absent.empty()) return rule_.if_absent;
    if (is_for_some_regimes() && flight_.regimes.spans_of(*rule_.scope.regime).empty())
      return "it was never in that phase of flight";
    // A rule that takes its threshold from the log applies again once the user gives one.
    const bool lacks_only_limit = has_own_threshold_ && !rule_.threshold;
    return signal_ == nullptr || lacks_only_limit ? "" : signal_->inapplicable;
  }

  bool is_for_some_regimes() const { return rule_.scope.regime && flight_.session.is_vtol(); }

  Points points_to_judge() const {
    if (!is_for_some_regimes()) return signal_->points;
    return transformed(signal_->points, [&](const Reading& each) {
      if (flight_.regimes.is_in(*rule_.scope.regime, each.time)) return each.value;
      return result_.is_lower_limit ? forever : -forever;
    });
  }

  std::string own_messages_at_rate() const {
    std::vector<std::string_view> messages = {signal_->source->origin.message};
    for (const TimeSeries* input : signal_->inputs) {
      const std::string& message = input->source->origin.message;
      if (std::ranges::count(messages, message) == 0) messages.emplace_back(message);
    }
    return fmt::format("{} at {:.2g} Hz", fmt::join(messages, " and "), needed_rate());
  }

  // Returns why the signal does not clear the rule, or nothing if it does.
  std::string read_signal() {
    const SessionData& session = flight_.session;
    if (rule_.signal == nullptr) {
      result_.needs = "a periodic signal, which only the other rules have";
      return "none was logged, but a report can be lost without trace";
    }
    if (signal_ == nullptr || signal_->points.empty()) {
      const SignalDefinition& basis = rule_.signal->logged_basis();
      result_.needs =
          session.points(basis).empty()
              ? session.recording.advice_for_signal(basis, needed_rate())
              : "usable readings, from takeoff to landing, of all that it is computed from";
      return "the log does not have the signal";
    }
    if (rule_.scope.kinds != VehicleKinds::all() && !session.is_of_known_kind()) {
      result_.needs = session.recording.advice_for_vehicle;
      return "the kind of vehicle is not known";
    }
    if (!result_.threshold) {
      result_.needs =
          fmt::format("{}, or a threshold of your own", session.recording.advice_for_parameters);
      return "the log does not give the threshold";
    }
    const Limit limit{*result_.threshold, result_.hold, result_.is_lower_limit};
    points_ = points_to_judge();
    excursions_ = find_excursions(points_, limit, period_);
    const std::vector<Span> triggered = add_findings();
    if (!signal_->cannot_clear.empty() || session.report.clock == log::ClockKind::counted) {
      result_.assessed = triggered;
      result_.needs = "another kind of log of the same flight";
      return std::string(signal_->cannot_clear.empty() ? "the log has no clock"
                                                       : signal_->cannot_clear);
    }
    std::string doubt = measure_cover(limit, triggered);
    if (!doubt.empty()) return doubt;
    result_.needs = "a log that runs from takeoff to landing";
    if (period_.airborne.empty()) return "the log does not show whether it flew";
    if (!period_.start_is_seen) return "the log begins after the start of the flight";
    is_good_to_the_end_ = is_good_to_the_end(limit);
    return std::string(period_.end_is_seen ? "" : ends_first_reason);
  }

  // A fault may just have begun in the last samples, or in place of them.
  bool is_good_to_the_end(const Limit& limit) const {
    constexpr double slack_s = 0.15;
    if (points_.size() < 2) return false;
    const Point last = points_.back();
    const double interval = last.time - points_.time(points_.size() - 2);
    return is_known(last.value) && !limit.is_past(last.value) &&
           last.time + interval + slack_s >= period_.watched.end;
  }

  std::vector<Span> add_findings() {
    std::vector<Span> spans;
    for (const Excursion& excursion : excursions_) {
      if (!excursion.is_confirmed) continue;
      spans.push_back(excursion.span);
      if (result_.findings.size() == RuleResult::max_findings) continue;
      result_.findings.push_back(
          {excursion.span, excursion.peak, false, quote(*signal_, excursion)});
    }
    if (spans.empty()) return spans;
    const RuleFinding& first = result_.findings.front();
    result_.reason = past(*result_.threshold);
    if (result_.hold > 0) result_.reason += fmt::format(" for {:.1f} s", first.span.length());
    if (!is_flag()) result_.reason += ", reaching " + with_unit(*first.peak, result_.unit);
    if (spans.size() > 1) result_.reason += fmt::format(" ({} times in all)", spans.size());
    return spans;
  }

  // Sets the assessed spans. Returns why they are not the whole flight, or nothing if they are.
  std::string measure_cover(Limit limit, std::span<const Span> triggered) {
    limit.threshold *= rule_.clear_share;
    const Span watched = period_.watched;
    const Points points = within(points_, watched);
    std::vector<Span> blind;
    std::string doubt;
    double last_good = watched.begin;
    std::size_t doubtful = 0;  // The samples since then, which were unknown or too close to call.
    const auto reach = [&](double time, bool is_slow) {
      const bool could_hide = time - last_good > usable_share_of_hold * max_gap() ||
                              (limit.hold_s == 0 && doubtful > 0);
      if (could_hide || is_slow)
        append_merged(blind, {last_good, std::max(time, last_good + time_rounding_s)});
      if ((could_hide || is_slow) && doubt.empty())
        doubt = why_blind({last_good, time}, points, doubtful);
      last_good = time;
      doubtful = 0;
    };
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double time = points.time(i);
      const double value = points.value(i);
      if (is_known(value) && (!limit.is_past(value) || any_holds(triggered, time))) {
        reach(time, is_too_slow(points.times(), i));
      } else {
        ++doubtful;
      }
    }
    reach(watched.end, false);
    result_.assessed = complement(blind, watched);
    return doubt;
  }

  // One late sample is no slow rate, so the rate is judged over the five intervals around it.
  bool is_too_slow(std::span<const double> times, std::size_t index) const {
    constexpr std::size_t intervals_before = 3;
    constexpr std::size_t intervals_after = 2;
    const double longest = interval_slack / needed_rate();
    if (index == 0 || times[index] - times[index - 1] <= longest) return false;
    const std::size_t first = index < intervals_before ? 0 : index - intervals_before;
    const std::size_t last = std::min(index + intervals_after, times.size() - 1);
    return times[last] - times[first] > longest * static_cast<double>(last - first);
  }

  std::string why_blind(Span span, const Points& points, std::size_t doubtful) {
    constexpr double least_share_of_rate = 0.8;
    const std::string& message = signal_->source->origin.message;
    const double rate = static_cast<double>(points.size()) / period_.watched.length();
    if (rate < least_share_of_rate * needed_rate()) {
      result_.needs = own_messages_at_rate();
      return fmt::format("{} came at {:.2g} Hz", message, rate);
    }
    result_.needs = "a log without that gap";
    if (doubtful == 0)
      return fmt::format("{} was missing or slow from {:.1f} to {:.1f} s", message, span.begin,
                         span.end);
    if (signal_->ignores_aerobatics &&
        any_holds(flight_.session.aerobatics, (span.begin + span.end) / 2)) {
      result_.needs = "a flight in stabilised modes alone";
      return "it was flown in an aerobatic mode";
    }
    result_.needs = "readings further from the threshold, or another threshold";
    return fmt::format("from {:.1f} to {:.1f} s the readings neither trigger nor clear it",
                       span.begin, span.end);
  }

  // A report must not trigger a rule whose signal is clear: losing that one record would clear it.
  void weigh_reports() {
    std::vector<const Alert*> alerts = rule_.find_reports != nullptr
                                           ? rule_.find_reports(flight_)
                                           : flight_.alerts_about(rule_.topic);
    // A remark on a topic is not the fault that the rule is about.
    if (rule_.find_reports == nullptr && rule_.topic != AlertTopic::gps_glitch)
      std::erase_if(alerts, [](const Alert* alert) { return alert->gravity == Gravity::remark; });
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
      result_.assessed = complement(around, period_.watched);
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
  const FlightSignals& flight_;
  const ArmedPeriod& period_;
  const FlightSignal* signal_;
  RuleResult result_;
  Points points_;
  std::vector<Excursion> excursions_;
  bool is_good_to_the_end_ = false;
  bool has_own_threshold_ = false;
};

}  // namespace

RuleEvaluation evaluate(RuleKey key, const FlightSignals& flight,
                        std::span<const RuleOverride> overrides) {
  return RuleEvaluator(key, flight, overrides).run();
}

RuleResult blank_result(RuleKey key) {
  const Rule& rule = *key.rule;
  return {.id = std::string(rule.id),
          .instance = key.instance,
          .title = std::string(rule.title),
          .unit = std::string(rule.unit()),
          .is_lower_limit = rule.fault == FaultSide::below,
          .threshold = rule.threshold,
          .hold = rule.hold_s,
          .source = std::string(rule.source)};
}

std::string with_unit(double value, std::string_view unit) {
  constexpr double needs_exponent = 9999.5;
  const int digits = std::abs(value) < needs_exponent ? 4 : 9;
  return fmt::format("{:.{}g}{}{}", digits == 4 ? value : std::round(value), digits,
                     unit.empty() || unit == "%" ? "" : " ", unit);
}

}  // namespace mavloom::analysis
