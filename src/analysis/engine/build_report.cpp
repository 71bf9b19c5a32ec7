#include "analysis/engine/build_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/engine/candidate.hpp"
#include "analysis/engine/pending_flight.hpp"
#include "analysis/engine/signal_recomputer.hpp"
#include "analysis/engine/story.hpp"
#include "analysis/figures/figures.hpp"
#include "mavloom/os/parallel.hpp"

namespace mavloom::analysis {
namespace {

// What the joined log shows by itself is added where the two together show less.
std::vector<RuleResult> consult_joined_log(const PendingFlight& pending, Subjects subjects,
                                           std::span<const RuleOverride> overrides,
                                           std::vector<Candidate>& candidates) {
  FlightSignals flight(*pending.data->joined, *pending.joined_period);
  add_signals_of_subjects(flight, subjects);
  Assessment assessment(flight, subjects, overrides);
  for (Candidate& other : find_candidates(assessment, subjects)) {
    if (other.rests_on_ending) continue;
    const auto same = std::ranges::find_if(
        candidates, [&](const Candidate& each) { return each.cause.kind == other.cause.kind; });
    if (same == candidates.end()) {
      candidates.push_back(std::move(other));
    } else if (other.is_severe && !same->is_severe) {
      *same = std::move(other);
    }
  }
  return std::move(assessment).take_results();
}

void take_better_results(std::vector<RuleResult> others, std::vector<RuleResult>& results) {
  for (RuleResult& other : others) {
    const auto own = std::ranges::find_if(results, [&](const RuleResult& each) {
      return each.id == other.id && each.instance == other.instance;
    });
    // Where one log ends says nothing once the other goes on.
    if (own == results.end() || own->state == RuleState::triggered || other.id.starts_with("log."))
      continue;
    if (other.state == RuleState::triggered ||
        (other.state == RuleState::clear && own->state != RuleState::clear))
      *own = std::move(other);
  }
}

Flight judge_flight(PendingFlight& pending, Subjects subjects,
                    std::span<const RuleOverride> overrides) {
  const ArmedPeriod& period = pending.period;
  FlightSignals flight(*pending.data, period);
  add_signals_of_subjects(flight, subjects);
  Assessment assessment(flight, subjects, overrides);
  pending.had_accident = assessment.outcome().accident && !assessment.outcome().is_tip_over;
  std::vector<Candidate> candidates = find_candidates(assessment, subjects);
  std::vector<RuleResult> joined_results;
  if (pending.joined_period)
    joined_results = consult_joined_log(pending, subjects, overrides, candidates);
  Diagnosis diagnosis = diagnose(assessment, subjects, std::move(candidates));
  for (const Subject* subject : subjects)
    assessment.clear_until_crash(*subject, has_cause(diagnosis.causes, subject->warns_of));
  Flight judged{.session = pending.session,
                .armed = period.armed,
                .watched = period.watched,
                .flew = !period.airborne.empty(),
                .start_is_seen = period.start_is_seen,
                .end_is_seen = period.end_is_seen,
                .phases = find_phases(flight, assessment.outcome()),
                .signal_list = flight.for_report(),
                .causes = std::move(diagnosis.causes),
                .warnings = std::move(diagnosis.warnings)};
  judged.outcome = outcome_of(assessment, judged.causes);
  add_figures(flight, assessment.outcome(), judged);
  judged.story = story_of(assessment, judged);
  judged.rules = std::move(assessment).take_results();
  take_better_results(std::move(joined_results), judged.rules);
  judged.not_examined = parts_not_examined(judged, flight.session.report.vehicle, subjects);
  return judged;
}

// The result of the first flight in the worst state. A flight that lacks a further instance may
// only have lost its records, so it keeps that instance from being clear.
RuleResult overall_result(RuleKey key, std::span<const Flight> flights) {
  using enum RuleState;
  const std::string_view id = key.rule->id;
  RuleResult unknown = blank_result(key);
  unknown.reason =
      flights.empty() ? "the log holds no flight" : "a flight does not have the signal";
  unknown.needs = "a log from arming to disarming";
  for (const RuleState state : {triggered, unassessable, clear, not_applicable}) {
    for (const Flight& flight : flights) {
      const RuleResult* result = flight.rule(id, key.instance);
      if (result == nullptr) result = flight.flew ? &unknown : nullptr;
      if (result != nullptr && result->state == state) return *result;
    }
  }
  return unknown;
}

std::vector<RuleResult> overall_results(std::span<const Flight> flights, Subjects subjects) {
  std::set<std::pair<std::string_view, int>> further_instances;
  for (const Flight& flight : flights) {
    for (const RuleResult& result : flight.rules) {
      if (result.instance != 0) further_instances.emplace(result.id, result.instance);
    }
  }
  std::vector<RuleResult> results;
  for (const Subject* subject : subjects) {
    for (const Rule* rule : subject->rule_list) {
      results.push_back(overall_result(*rule, flights));
      for (const auto& [id, instance] : further_instances) {
        if (id == rule->id) results.push_back(overall_result({*rule, instance}, flights));
      }
    }
  }
  return results;
}

void leave_out_points(Flight& flight) {
  for (Signal& signal : flight.signal_list)
    signal.points_left_out = std::exchange(signal.points, {}).size();
}

// Judges the sessions that follow those of `report`, and adds their flights to it.
Result<> add_flights(const LoggedSessions& logged, Subjects subjects, const Options& options,
                     Report& report, std::vector<bool>& had_accidents) {
  const std::size_t first = report.flights.size();
  std::vector<PendingFlight> pending;
  for (std::size_t i = 0; i < logged.sessions.size(); ++i) {
    add_flights_of(logged.sessions[i], report.sessions.size() + i, pending);
    if (first + pending.size() > max_flights) {
      return fail(ErrorCode::limit_exceeded,
                  fmt::format("the log holds more than {} flights: cut it", max_flights));
    }
  }
  // A log's only flight keeps its points, since they would have to be computed again at once.
  const bool keeps_points =
      options.keeps_points || (logged.reader == nullptr && pending.size() == 1);
  report.flights.resize(first + pending.size());
  os::for_each_index(pending.size(), logged.threads, [&](std::size_t i) {
    Flight& flight = report.flights[first + i];
    flight = judge_flight(pending[i], subjects, options.overrides);
    for (Cause& cause : flight.causes) cause.flight = first + i;
    for (Cause& warning : flight.warnings) warning.flight = first + i;
    if (!keeps_points) leave_out_points(flight);
  });
  for (const PendingFlight& each : pending) had_accidents.push_back(each.had_accident);
  return {};
}

}  // namespace

// A session's signals are the most of its memory, so those of one group go before the next is read.
Result<Report> build_report(LoggedSessions& logged, Subjects subjects, const Options& options) {
  Report report;
  std::vector<bool> had_accidents;
  const std::shared_ptr<const SessionReader> reader = logged.reader;
  while (!logged.sessions.empty()) {
    if (const Result<> added = add_flights(logged, subjects, options, report, had_accidents);
        !added)
      return fail(added.error());
    for (const SessionData& session : logged.sessions) report.sessions.push_back(session.report);
    if (reader == nullptr) break;
    logged.sessions.clear();
    const std::size_t next = report.sessions.size();
    logged.sessions = reader->read(next, reader->end_of_group(next));
  }
  if (!options.keeps_points && (reader != nullptr || report.flights.size() > 1))
    report.compute_signals =
        signal_recomputer(std::move(logged.sessions), reader, subjects, report);
  logged.sessions.clear();

  report.rules = overall_results(report.flights, subjects);
  for (const Flight& flight : report.flights) {
    report.causes.insert(report.causes.end(), flight.causes.begin(), flight.causes.end());
    report.warnings.insert(report.warnings.end(), flight.warnings.begin(), flight.warnings.end());
  }
  std::ranges::stable_sort(report.causes, {}, [&](const Cause& cause) {
    return std::pair(cause.kind == CauseKind::unknown, !had_accidents[cause.flight]);
  });
  return report;
}

}  // namespace mavloom::analysis
